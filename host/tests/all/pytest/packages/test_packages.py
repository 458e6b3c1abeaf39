"""Runs with a virtual environment that also has cryptography, pytest-cov and pytest-xdist."""

import asyncio
import datetime
import zoneinfo
from importlib import metadata

import jwt
import pytest
import pytest_asyncio
import requests
from faker import Faker

KEY = "k" * 32


def test_jwt_with_hmac():
    token = jwt.encode({"sub": "ann"}, KEY, "HS256")
    assert jwt.decode(token, KEY, ["HS256"]) == {"sub": "ann"}
    with pytest.raises(jwt.InvalidSignatureError):
        jwt.decode(token, KEY.upper(), ["HS256"])


def test_requests_detects_an_encoding():
    response = requests.Response()
    response._content = "Où est le thé ? Il est déjà prêt.".encode()
    assert response.apparent_encoding == "utf-8"


def test_faker(faker):
    assert "@" in faker.email()
    assert not Faker("ja_JP").name().isascii()


def test_metadata():
    assert metadata.version("PyJWT") == jwt.__version__
    assert metadata.version("pytest") == pytest.__version__


def test_time_zones():
    noon = datetime.datetime(2026, 7, 1, 12, tzinfo=zoneinfo.ZoneInfo("America/New_York"))
    assert noon.astimezone(datetime.UTC).hour == 16
    assert "Asia/Tokyo" in zoneinfo.available_timezones()


def test_mocker(mocker):
    spy = mocker.spy(jwt, "encode")
    jwt.encode({}, KEY)
    spy.assert_called_once()


def test_xdist_fixture(worker_id):
    assert worker_id == "master"


@pytest_asyncio.fixture
async def queue():
    yield asyncio.Queue()


@pytest.mark.asyncio
@pytest.mark.parametrize("expected", [1, 2])
async def test_asyncio(queue, expected):
    asyncio.get_running_loop().call_later(0.01, queue.put_nowait, 1)
    assert await queue.get() == expected


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.mark.anyio
async def test_anyio():
    assert await asyncio.sleep(0, "done") == "done"


@pytest.mark.timeout(60)
def test_within_its_timeout():
    assert True
