import pytest


@pytest.fixture
def plugin_value():
    return "from the plugin"
