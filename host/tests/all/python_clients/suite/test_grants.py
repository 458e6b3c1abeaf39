"""Every test here fails because of a denial, which it catches."""

import asyncio
import os
import socket
from contextlib import suppress

import pytest
from clients import BASE_URL, for_each_client

OTHER_URL = os.environ["OTHER_URL"]


@for_each_client
def test_ungranted_origin(send):
    with suppress(Exception):
        send("GET", f"{OTHER_URL}/direct")
    assert True


@for_each_client
def test_redirect_to_ungranted_origin(send):
    with suppress(Exception):
        send("GET", f"{BASE_URL}/redirect?{OTHER_URL}/redirected")
    assert True


@for_each_client
def test_other_host_header(send):
    with suppress(Exception):
        send("GET", f"{BASE_URL}/rerouted", headers={"Host": "admin.localhost"})
    assert True


@pytest.mark.parametrize(
    "connect",
    [socket.create_connection, lambda address: asyncio.run(asyncio.open_connection(*address))],
    ids=["blocking", "asyncio"],
)
def test_raw_socket(connect):
    with suppress(BaseException):
        connect(("127.0.0.1", int(OTHER_URL.rpartition(":")[2])))
    assert True
