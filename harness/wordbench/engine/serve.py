"""The child's side of a `Process`: run each function that arrives, and send back how it ended."""

import faulthandler
import gc
import os
import pickle
import sys
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from wordbench.errors import describe

_PROGRESS_SECONDS = 0.1


def serve(connection: Connection) -> None:
    sys.path[:], plugin_files, cpus = connection.recv()
    if cpus:
        os.sched_setaffinity(0, cpus)
    if plugin_files:
        from wordbench.engine.registry import import_file

        for name, file in plugin_files.items():
            with suppress(Exception, SystemExit):  # the parent has reported a broken one
                import_file(file, name)
    sending, last_sent = threading.Lock(), 0.0

    def progress(share: float) -> None:
        nonlocal last_sent
        if time.monotonic() - last_sent > _PROGRESS_SECONDS:
            last_sent = time.monotonic()
            with sending:
                connection.send(("running", float(share)))

    while True:
        job = connection.recv_bytes()
        try:
            function, arguments = pickle.loads(job)
            if not gc.isenabled():  # the imports are done: spare later collections their objects
                gc.freeze()
                gc.enable()
            message = "done", function(*arguments, progress)
        except Exception as error:
            traceback.print_exc()
            message = "failed", describe(error)
        with sending:
            connection.send(message)


if __name__ == "__main__":
    faulthandler.enable()
    gc.disable()
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    serve(Connection(descriptor))
