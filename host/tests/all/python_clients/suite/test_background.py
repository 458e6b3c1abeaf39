"""Every test here passes under CPython, or fails as expected."""

import asyncio
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest


def verify_status(status):
    assert status == 200


async def verify_status_later(status, delay=0):
    await asyncio.sleep(delay)
    assert status == 200


def test_thread():
    thread = threading.Thread(target=verify_status, args=[404])
    thread.start()
    thread.join()
    assert not thread.is_alive()


def test_future():
    with ThreadPoolExecutor() as executor:
        assert executor.submit(verify_status, 404) is not None


@pytest.mark.asyncio
async def test_task():
    asyncio.create_task(verify_status_later(404))
    assert await asyncio.sleep(0.05, True)


@pytest.mark.asyncio
async def test_callback():
    asyncio.get_running_loop().call_soon(verify_status, 404)
    assert await asyncio.sleep(0.05, True)


@pytest.mark.asyncio
async def test_pending_task():
    asyncio.create_task(verify_status_later(404, 60))
    assert await asyncio.sleep(0, True)


@pytest.mark.asyncio
async def test_gather():
    asyncio.gather(verify_status_later(404, 60), verify_status_later(404, 60))
    assert await asyncio.sleep(0, True)


def test_process():
    with pytest.raises(OSError):
        subprocess.run(["missing-program"])


def test_received_future_error():
    with ThreadPoolExecutor() as executor, pytest.raises(AssertionError):
        list(executor.map(verify_status, [404, 404]))


def test_other_thread_error():
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()
    assert not thread.is_alive()


@pytest.mark.asyncio
async def test_received_and_cancelled_tasks():
    asyncio.create_task(asyncio.sleep(60))
    asyncio.create_task(verify_status_later(404, 60)).cancel()
    asyncio.gather(verify_status_later(404, 60)).cancel()
    with pytest.raises(AssertionError):
        await asyncio.gather(verify_status_later(404), verify_status_later(404), verify_status_later(404, 60))
