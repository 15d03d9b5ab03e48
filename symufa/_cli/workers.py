"""The executors behind --jobs and --scheduler."""

import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from symufa._errors import Error, InputError

_CONNECT_SECONDS = 10


class Processes(ThreadPoolExecutor):
    """Threads that each hand their work to a process of their own.

    In one shared pool, a process that is killed would take every other problem with it.
    """

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._own = threading.local()
        self._pools: list[ProcessPoolExecutor] = []

    def submit(self, function: Callable[..., Any], /, *args: Any, **named: Any) -> Future[Any]:
        return super().submit(self._call, function, *args, **named)

    def _call(self, function: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
        if getattr(self._own, "pool", None) is None:
            # Ctrl-C is for the parent alone, which then ends the others.
            quiet = signal.signal, (signal.SIGINT, signal.SIG_IGN)
            self._own.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), *quiet)
            self._pools.append(self._own.pool)
        try:
            return self._own.pool.submit(function, *args, **named).result()
        except BrokenProcessPool:
            self._own.pool = None
            raise Error("its process was killed, perhaps for lack of memory") from None

    def stop(self) -> None:
        """End all work at once, and wait for the processes to be gone."""
        self.shutdown(wait=False, cancel_futures=True)
        while any(thread.is_alive() for thread in self._threads):
            for child in multiprocessing.active_children():
                child.terminate()
            for thread in self._threads:
                thread.join(0.05)
        for pool in self._pools:
            pool.shutdown()


@contextmanager
def workers(jobs: int, scheduler: str | None) -> Iterator[Executor | None]:
    if scheduler is not None:
        with _client(scheduler) as client:
            yield client.get_executor(pure=False)
    elif jobs > 1:
        processes = Processes(jobs)
        try:
            yield processes
        finally:
            processes.stop()
    else:
        yield None


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise Error(
            '--scheduler needs Dask: run pip install ".[cluster]" in the checkout'
        ) from None
    if not address.strip():  # Dask would start a cluster of its own.
        raise InputError("--scheduler: an address is needed, such as tcp://127.0.0.1:8786")
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"--scheduler: can't reach {address:.200}: {error}") from None
