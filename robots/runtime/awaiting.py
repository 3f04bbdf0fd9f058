"""Runs robots' async methods, all on one event loop, so that their clients and locks may last."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

Outcome = tuple[Any, BaseException | None]
"""An answer, or else what was raised."""
Around = Callable[[], AbstractContextManager[object]]

_around: ContextVar[Around | None] = ContextVar("around", default=None)


@cache
def own_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_task_factory(_new_task)
    return loop


def _new_task(loop: Any, coroutine: Any, **options: Any) -> Any:
    around = _around.get()
    return asyncio.Task(InSteps(coroutine, around) if around else coroutine, loop=loop, **options)


def start_within(awaitable: Awaitable[Any], around: Around) -> asyncio.Task[Outcome]:
    """A task that does all its work within `around()`, as do any tasks that it starts."""
    context = copy_context()
    context.run(_around.set, around)
    return context.run(own_loop().create_task, outcome_of(awaitable))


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


class InSteps(Coroutine[Any, Any, Any]):
    """A coroutine that runs within `around()`, which it leaves whenever it has to wait."""

    def __init__(self, coroutine: Any, around: Around) -> None:
        self._coroutine, self._around = coroutine, around

    def send(self, value: Any) -> Any:
        with self._around():
            return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        with self._around():
            return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()

    def __await__(self) -> Any:
        raise TypeError("only a task runs this")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._coroutine, name)  # Libraries inspect their tasks' coroutines.
