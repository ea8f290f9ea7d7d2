"""Hosts from Dask distributed."""

import functools
import itertools
import logging
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Self

from pydantic import model_validator

from wordbench.contracts import option
from wordbench.errors import InputError, WordbenchError, require
from wordbench.executors.contract import Executor, Host, Hosts

_QUIET = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,  # it would share the cores with timed cells
}


class Dask(Executor):
    """Runs cells on a Dask cluster, by default one on loopback. It needs the extra `cluster`."""

    name = "dask"

    scheduler: str | None = option(None, "The address of a scheduler, such as tls://head:8786")
    wait: float = option(600, "Seconds to wait while the cluster has no worker", ge=0)

    @model_validator(mode="after")
    def _is_installed(self) -> Self:
        require("distributed", extra="cluster")
        return self

    @property
    def is_local(self) -> bool:
        return self.scheduler is None

    def hosts(self) -> Hosts:
        if self.scheduler is None:
            with _private_cluster() as client:
                (worker,) = self._workers(client)
                yield from itertools.repeat([replace(Host.this_machine(), call=worker.call)])
        with self._connect() as client:
            while True:
                yield self._workers(client) or self._await_workers(client)

    def _connect(self) -> Any:
        from distributed import Client

        try:
            return Client(self.scheduler, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"Cannot reach the scheduler {self.scheduler}: {error}") from None

    def _workers(self, client: Any) -> list[Host]:
        try:
            workers = client.sync(client.scheduler.identity, n_workers=-1)["workers"]
        except (OSError, AttributeError):  # without its scheduler, a client forgets it
            raise WordbenchError(
                f"Lost the scheduler {self.scheduler}. The same command goes on from here."
            ) from None
        return [
            Host(
                f"worker {address}",
                about["nthreads"],
                functools.partial(_call, client, address),
                (about["memory_limit"] or float("inf")) / (1 << 20),
            )
            for address, about in workers.items()
        ]

    def _await_workers(self, client: Any) -> list[Host]:
        print(f"Waiting for a worker to join {self.scheduler}.", file=sys.stderr)
        demand = client.submit(int, pure=False)  # makes an adaptive cluster start a worker
        deadline = time.monotonic() + self.wait
        while not (workers := self._workers(client)):
            if time.monotonic() > deadline:
                raise WordbenchError(f"No worker joined {self.scheduler} in {self.wait:g} s.")
            time.sleep(0.2)
        demand.release()
        return workers


@contextmanager
def _private_cluster() -> Iterator[Any]:
    """Its one worker is a thread of ours, so it dies with us. Cells have processes anyway."""
    import dask
    from distributed import Client, LocalCluster

    with (
        dask.config.set(_QUIET),
        LocalCluster(
            n_workers=1,
            processes=False,
            memory_limit=0,
            host="127.0.0.1",
            protocol="tls",
            security=True,  # keys made for this run keep the machine's other users out
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def _call(client: Any, address: str, function: Callable[[], Any]) -> Any:
    # As bytes, because the scheduler unpickles what passes through it, and need not have wordbench.
    future = client.submit(
        lambda pickled: pickle.loads(pickled)(),
        pickle.dumps(function),
        workers=[address],
        pure=False,
    )
    while address in client.nthreads():  # a task would wait for ever for a worker that has left
        with suppress(TimeoutError):
            return future.result(timeout=2)
    raise ConnectionError("it left the cluster")
