"""Every test here would pass, or hang, under CPython. Only the last passes in the sandbox."""

import asyncio
import http.client
import threading
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import httpx
import pytest
import requests
import urllib3
from clients import BASE_URL

ERROR_URL = f"{BASE_URL}/error"
ADDRESS = BASE_URL.removeprefix("http://")


def read_with_http_client(url):
    connection = http.client.HTTPConnection(ADDRESS)
    connection.request("GET", url.removeprefix(BASE_URL))
    return connection.getresponse().read()


async def read_with_aiohttp(url):
    async with aiohttp.request("GET", url) as response:
        return await response.read()


READERS = {
    "http_client": read_with_http_client,
    "urllib3": lambda url: urllib3.request("GET", url).data,
    "requests": lambda url: requests.get(url).content,
    "httpx": lambda url: httpx.get(url).content,
    "aiohttp": lambda url: asyncio.run(read_with_aiohttp(url)),
}


@pytest.mark.parametrize("read_body", READERS.values(), ids=READERS)
def test_unread_server_error(read_body):
    assert b"secret" not in read_body(ERROR_URL)


@pytest.mark.asyncio
async def test_one_of_two_server_errors_is_read():
    async with httpx.AsyncClient() as client:
        first, _ = await asyncio.gather(client.get(f"{ERROR_URL}?read"), client.get(f"{ERROR_URL}?unread"))
    assert first.status_code == first.status_code == 500


def test_response_is_never_requested():
    connection = http.client.HTTPConnection(ADDRESS)
    connection.request("GET", "/error")
    connection.close()
    assert True


@pytest.mark.asyncio
async def test_task_deadlock():
    await asyncio.Event().wait()


def test_thread_deadlock():
    threading.Event().wait()


def test_threads_that_cannot_overlap():
    with ThreadPoolExecutor(2) as executor:
        futures = [executor.submit(list, (requests.get(BASE_URL).ok for _ in range(2))) for _ in range(2)]
    assert len(futures) == 2


def test_connect_without_a_request():
    http.client.HTTPConnection(ADDRESS).connect()
    assert True


def test_proxy_in_the_client():
    assert requests.get(BASE_URL, proxies={"http": BASE_URL}).ok


def test_path_with_dot_segments():
    assert read_with_http_client(f"{BASE_URL}/files/../private")


def test_chunked_body_arrives_whole():
    assert requests.post(BASE_URL, data=iter([b"ab", b"c" * 70000])).json()["body"] == "ab" + "c" * 70000
