"""Runs robots' async methods, all on one event loop, so that their clients and locks may last."""

import asyncio
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

Outcome = tuple[Any, BaseException | None]
"""An answer, or else what was raised."""


@cache
def own_loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


def finished(awaitable: Awaitable[Any]) -> Any:
    """Wait for an answer, whether or not this thread is already within an event loop."""
    is_nested = own_loop().is_running()  # An async robot has asked another.
    loop = asyncio.new_event_loop() if is_nested else own_loop()
    task = loop.create_task(outcome_of(awaitable))
    try:
        answer, error = _run(loop, task)
    finally:
        task.cancel()
        if is_nested:
            loop.close()
    if error:
        raise error
    return answer


async def outcome_of(awaitable: Awaitable[Any]) -> Outcome:
    try:
        return await awaitable, None
    except BaseException as error:  # A task would let SystemExit through, and stop the loop.
        return None, error


def _run(loop: asyncio.AbstractEventLoop, task: asyncio.Task[Outcome]) -> Outcome:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook's own loop is running here, and a thread can have only one.
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)
    return loop.run_until_complete(task)


class InSteps:
    """An awaitable that runs within `around()`, which it leaves whenever it has to wait."""

    def __init__(
        self, awaitable: Awaitable[Any], around: Callable[[], AbstractContextManager[object]]
    ) -> None:
        self._awaitable, self._around = awaitable, around

    def __await__(self) -> Generator[Any, Any, Any]:
        steps = self._awaitable.__await__()
        resume: Callable[[Any], Any] = steps.send
        given = None
        while True:
            with self._around():
                try:
                    awaited = resume(given)
                except StopIteration as stop:
                    return stop.value
            try:
                resume, given = steps.send, (yield awaited)
            except BaseException as error:
                resume, given = steps.throw, error
