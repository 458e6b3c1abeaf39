"""The server answers `/barrier/COUNT/NAME` with 200 only if COUNT such requests are in progress at once."""

import asyncio
import uuid
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Thread

import anyio
import httpx
import pytest
import requests
from clients import BASE_URL, for_each_client, send_with_aiohttp, send_with_async_httpx


def create_barrier_url(count):
    return f"{BASE_URL}/barrier/{count}/{uuid.uuid4().hex}"


def test_sequential_request_does_not_pass_the_barrier():
    assert requests.get(create_barrier_url(2) + "?timeout_ms=50").status_code == 408


@for_each_client
def test_every_request_of_a_thread_overlaps(send):
    urls = [create_barrier_url(4) for _ in range(3)]
    barrier = Barrier(4)

    def send_all(_):
        first_status, _ = send("GET", urls[0])
        barrier.wait()
        return [first_status] + [send("POST", url)[0] for url in urls[1:]]

    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(send_all, range(4))) == [[200] * 3] * 4


def test_thread_overlaps_with_the_main_thread():
    url = create_barrier_url(2)
    statuses = []
    thread = Thread(target=lambda: statuses.append(requests.get(url).status_code))
    thread.start()
    statuses.append(requests.get(url).status_code)
    thread.join()
    assert statuses == [200, 200]


def test_threads_share_a_session():
    url = create_barrier_url(20)
    with requests.Session() as session, ThreadPoolExecutor(20) as executor:
        assert [response.status_code for response in executor.map(session.get, [url] * 20)] == [200] * 20


def test_first_requests_overlap_inside_generators():
    url = create_barrier_url(3)
    with ThreadPoolExecutor(3) as executor:
        futures = [executor.submit(sum, (requests.get(url).status_code for _ in range(1))) for _ in range(3)]
    assert [future.result() for future in futures] == [200] * 3


@pytest.mark.asyncio
@pytest.mark.parametrize("send", [send_with_async_httpx, send_with_aiohttp])
async def test_gather_overlaps(send):
    url = create_barrier_url(10)
    assert [status for status, _ in await asyncio.gather(*(send("GET", url) for _ in range(10)))] == [200] * 10


@pytest.mark.asyncio
async def test_to_thread_overlaps_with_a_task():
    url = create_barrier_url(3)
    async with httpx.AsyncClient() as client:
        responses = await asyncio.gather(
            asyncio.to_thread(requests.get, url), anyio.to_thread.run_sync(requests.get, url), client.get(url)
        )
    assert [response.status_code for response in responses] == [200] * 3
