import pytest

pytest_plugins = ["plugin_by_name"]


def pytest_addoption(parser):
    parser.addoption("--greeting")


@pytest.fixture(scope="session")
def events():
    return []


@pytest.fixture(scope="module")
def module_fixture(events):
    events.append("module setup")
    yield
    events.append("module teardown")


@pytest.fixture
def overridden():
    return "outer"
