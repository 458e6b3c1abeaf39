import pytest


@pytest.fixture
def overridden(overridden):
    return f"{overridden} inner"
