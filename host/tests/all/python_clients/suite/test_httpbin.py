"""Runs against httpbin, and passes under CPython too."""

import gzip
import http.client
import json
import os
import urllib.error
import urllib.request

import aiohttp
import httpx
import pytest
import requests
import urllib3
from clients import BASE_URL, for_each_client

CLOSED_URL = os.environ["CLOSED_URL"]


@for_each_client
def test_json_and_headers_arrive(send):
    status, body = send("POST", f"{BASE_URL}/post?name=None", json={"name": "é"}, headers={"X-Probe": "1"})
    echo = json.loads(body)
    assert (status, echo["json"], echo["args"]) == (200, {"name": "é"}, {"name": "None"})
    assert (echo["headers"]["X-Probe"], echo["headers"]["Host"]) == ("1", BASE_URL.removeprefix("http://"))


@for_each_client
def test_redirects_are_followed(send):
    status, body = send("GET", f"{BASE_URL}/redirect/2")
    assert (status, json.loads(body)["url"]) == (200, f"{BASE_URL}/get")


@pytest.mark.parametrize("create_session", [requests.Session, lambda: httpx.Client(follow_redirects=True)])
def test_cookies_belong_to_the_session(create_session):
    with create_session() as session, create_session() as other_session:
        response = session.get(f"{BASE_URL}/cookies/set?a=1&b=2")
        assert response.json() == {"cookies": {"a": "1", "b": "2"}}
        assert [redirect.status_code for redirect in response.history] == [302]
        assert other_session.get(f"{BASE_URL}/cookies").json() == {"cookies": {}}
        session.cookies.clear()
        assert session.get(f"{BASE_URL}/cookies").json() == {"cookies": {}}


@pytest.mark.parametrize("library", [requests, httpx])
def test_file_upload_keeps_binary_data(library):
    echo = library.post(f"{BASE_URL}/post", data={"a": "1"}, files={"file": ("f.bin", b"\xff\0\r\n")}).json()
    assert (echo["form"], echo["files"]["file"][-8:]) == ({"a": "1"}, "/wANCg==")


def test_digest_authentication_sends_a_second_request():
    url = f"{BASE_URL}/digest-auth/auth/user/password"
    assert requests.get(url, auth=requests.auth.HTTPDigestAuth("user", "password")).json()["authenticated"]
    assert httpx.get(url, auth=httpx.DigestAuth("user", "wrong")).status_code == 401


def test_streamed_response_has_every_line():
    with requests.get(f"{BASE_URL}/stream/3", stream=True) as response:
        assert [json.loads(line)["id"] for line in response.iter_lines()] == [0, 1, 2]
    with httpx.stream("GET", f"{BASE_URL}/stream-bytes/100000") as response:
        assert sum(map(len, response.iter_bytes())) == 100000


def test_compressed_response_keeps_its_coding():
    response = requests.get(f"{BASE_URL}/deflate")
    assert (response.headers["Content-Encoding"], response.json()["deflated"]) == ("deflate", True)
    with urllib.request.urlopen(f"{BASE_URL}/gzip") as response:
        body = response.read()
    assert int(response.headers["Content-Length"]) == len(body)
    assert json.loads(gzip.decompress(body))["gzipped"]


def test_head_has_its_reason_and_repeated_headers():
    connection = http.client.HTTPConnection(BASE_URL.removeprefix("http://"))
    connection.request("HEAD", "/response-headers?X-Twice=a&X-Twice=b")
    response = connection.getresponse()
    assert (response.reason, response.headers.get_all("x-twice"), response.read()) == ("OK", ["a", "b"], b"")
    assert int(response.getheader("Content-Length")) > 0
    assert requests.get(f"{BASE_URL}/status/418").reason == "I'M A TEAPOT"


def test_latin_1_header_round_trips():
    assert requests.get(f"{BASE_URL}/headers", headers={"X-Name": "é"}).json()["headers"]["X-Name"] == "é"


def test_timeout_raises_the_exception_of_the_library():
    url = f"{BASE_URL}/delay/3"
    with pytest.raises(requests.ReadTimeout):
        requests.get(url, timeout=0.05)
    with pytest.raises(httpx.ReadTimeout):
        httpx.get(url, timeout=0.05)
    with pytest.raises(TimeoutError):
        urllib.request.urlopen(url, timeout=0.05)


def test_refused_connection_raises_the_exception_of_the_library():
    with pytest.raises(requests.ConnectionError, match="NewConnectionError"):
        requests.get(CLOSED_URL)
    with pytest.raises(httpx.ConnectError):
        httpx.get(CLOSED_URL)
    with pytest.raises(urllib.error.URLError) as caught:
        urllib.request.urlopen(CLOSED_URL)
    assert isinstance(caught.value.reason, ConnectionRefusedError)


@pytest.mark.asyncio
async def test_asynchronous_clients_raise_their_exceptions():
    async with httpx.AsyncClient() as client, aiohttp.ClientSession() as session:
        with pytest.raises(httpx.ReadTimeout):
            await client.get(f"{BASE_URL}/delay/3", timeout=0.05)
        with pytest.raises(httpx.ConnectError):
            await client.get(CLOSED_URL)
        with pytest.raises(TimeoutError):
            await session.get(f"{BASE_URL}/delay/3", timeout=aiohttp.ClientTimeout(0.05))
        with pytest.raises(aiohttp.ClientConnectorError):
            await session.get(CLOSED_URL)
        assert (await client.get(f"{BASE_URL}/get")).status_code == 200


def test_configured_retries_read_the_status():
    session = requests.Session()
    session.mount("http://", requests.adapters.HTTPAdapter(max_retries=urllib3.Retry(2, status_forcelist=[503])))
    with pytest.raises(requests.exceptions.RetryError):
        session.get(f"{BASE_URL}/status/503")


@pytest.mark.asyncio
async def test_each_way_to_read_a_server_error_counts():
    url = f"{BASE_URL}/status/500"
    assert requests.get(url).status_code == 500
    assert not requests.get(url).ok
    assert httpx.get(url).is_server_error
    assert urllib3.request("GET", url).status == 500
    with pytest.raises(requests.HTTPError):
        requests.get(url).raise_for_status()
    with pytest.raises(httpx.HTTPStatusError):
        httpx.get(url).raise_for_status()
    with pytest.raises(urllib.error.HTTPError):
        urllib.request.urlopen(url)
    async with httpx.AsyncClient() as client, aiohttp.ClientSession() as session:
        assert (await client.get(url)).status_code == 500
        assert (await session.get(url)).status == 500
