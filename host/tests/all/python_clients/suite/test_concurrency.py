"""Passes under CPython too."""

import asyncio
import contextvars
import queue
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed

import anyio
import pytest

variable = contextvars.ContextVar("variable", default="default")


def run_in_thread(function, *arguments):
    with ThreadPoolExecutor() as executor:
        return executor.submit(function, *arguments).result()


def test_queue_connects_a_producer_and_a_consumer():
    items = queue.Queue(maxsize=1)
    thread = threading.Thread(target=lambda: [items.put(number) for number in range(5)])
    thread.start()
    assert [items.get() for _ in range(5)] == [0, 1, 2, 3, 4]
    thread.join()
    assert not thread.is_alive()


def test_background_thread_runs_until_it_is_stopped():
    stop = threading.Event()
    tick_times = []

    def record_ticks():
        while not stop.wait(0.001):
            tick_times.append(time.monotonic())

    thread = threading.Thread(target=record_ticks)
    thread.start()
    while len(tick_times) < 3:
        time.sleep(0.01)
    assert thread.is_alive()
    stop.set()
    thread.join()


def test_lock_excludes_other_threads_during_a_sleep():
    lock = threading.RLock()
    events = []

    def hold_lock(_):
        with lock, lock:
            events.append("enter")
            time.sleep(0.002)
            events.append("exit")

    with ThreadPoolExecutor(3) as executor:
        list(executor.map(hold_lock, range(3)))
    assert events == ["enter", "exit"] * 3


def test_each_thread_has_its_own_state():
    local = threading.local()
    barrier = threading.Barrier(3)

    def store_number(number):
        local.number = number
        variable.set(number)
        barrier.wait()
        return local.number, variable.get(), threading.get_ident()

    with ThreadPoolExecutor(3) as executor:
        numbers, values, idents = zip(*executor.map(store_number, range(3)), strict=True)
    assert numbers == values == (0, 1, 2)
    assert len({*idents, threading.get_ident()}) == 4
    assert variable.get() == "default"


def test_futures_complete_in_the_order_of_their_durations():
    with ThreadPoolExecutor(2) as executor:
        slow = executor.submit(time.sleep, 0.5)
        fast = executor.submit(time.sleep, 0)
        with pytest.raises(TimeoutError):
            slow.result(timeout=0.01)
        assert list(as_completed([slow, fast])) == [fast, slow]


def test_exception_keeps_its_line_and_its_handlers():
    events = []

    def divide(dividend, *, divisor=0):
        try:
            time.sleep(0.001)
            return dividend / divisor
        finally:
            time.sleep(0.001)
            events.append("finally")

    with pytest.raises(ZeroDivisionError) as caught:
        run_in_thread(lambda: divide(*[1], **{"divisor": 0}))
    assert traceback.extract_tb(caught.tb)[-1].line == "return dividend / divisor"
    assert events == ["finally"]


def test_stop_iteration_passes_through_a_function():
    def take_item(iterator):
        return next(iterator)

    def take_from_empty():
        try:
            return take_item(iter([]))
        except StopIteration:
            return "empty"

    assert run_in_thread(take_from_empty) == "empty"


@pytest.mark.asyncio
async def test_thread_runs_its_own_event_loop():
    task = asyncio.current_task()
    assert run_in_thread(asyncio.run, asyncio.sleep(0.001, "result")) == "result"
    assert asyncio.current_task() is task


@pytest.mark.asyncio
async def test_timeouts_cancel_a_sleep():
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asyncio.sleep(60), 0.01)
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.01):
            await asyncio.sleep(60)
    with anyio.move_on_after(0.01) as scope:
        await anyio.sleep(60)
    assert scope.cancelled_caught


@pytest.mark.asyncio
async def test_task_group_cancels_its_other_tasks():
    async def fail():
        raise ValueError

    with pytest.raises(ExceptionGroup):
        async with asyncio.TaskGroup() as group:
            sleeper = group.create_task(asyncio.sleep(60))
            group.create_task(fail())
    assert sleeper.cancelled()


@pytest.mark.asyncio
async def test_to_thread_copies_the_context_and_does_not_block_the_loop():
    variable.set("task")
    event = threading.Event()
    asyncio.get_running_loop().call_later(0.01, event.set)
    assert await asyncio.to_thread(lambda: event.wait() and variable.get()) == "task"


def test_blocking_portal_calls_into_another_thread():
    with anyio.from_thread.start_blocking_portal() as portal:
        assert portal.call(asyncio.sleep, 0.001, "result") == "result"
