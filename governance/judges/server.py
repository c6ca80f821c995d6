"""The process that holds the models, for every worker of an installation on this host.

It listens on a socket in the home, which only the home's owner can open, and ends when its last caller
has gone. Messages are JSON. It has no key and no database, and keeps no text.
"""

import json
import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import Any

from governance.judges.choice import Choice
from governance.judges.queue import Job, Queue


class Server:
    def __init__(self, description: dict[str, Any], queue: Queue) -> None:
        self._description, self._queue = description, queue
        self._callers = 0
        self._counting = threading.Lock()

    def accept(self, listener: Listener) -> None:
        while True:
            connection = listener.accept()
            with self._counting:
                self._callers += 1
            threading.Thread(target=self._attend, args=(connection,), daemon=True).start()

    def _attend(self, connection: Connection) -> None:
        try:
            with connection, suppress(EOFError, OSError):
                connection.send_bytes(json.dumps(self._description).encode())
                while True:
                    self._answer(connection, Job(**json.loads(connection.recv_bytes())))
        finally:
            with self._counting:
                self._callers -= 1
                if not self._callers:
                    os._exit(0)

    def _answer(self, connection: Connection, job: Job) -> None:
        self._queue.add(job)
        while not job.done.wait(1):
            if connection.poll():  # a caller that is waiting sends nothing, so it has hung up
                self._queue.drop(job)
                raise EOFError
        connection.send_bytes(json.dumps({"answers": job.answers, "failure": job.failure}).encode())


def main(socket_name: str, *choices: Choice) -> None:
    """Runs in the home. Its one line of output is empty once it listens, or says why it cannot."""
    report = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a library prints is no report
    try:
        from governance.judges.networks.models import Models

        models = Models(*choices)
    except Exception as error:
        libraries = f'its libraries cannot be imported ({error}). Install them: pip install ".[semantic]"'
        print(libraries if isinstance(error, ImportError) else error, file=report, flush=True)
        return
    os.umask(0o077)
    Path(socket_name).unlink(missing_ok=True)
    listener, queue = Listener(socket_name, "AF_UNIX", backlog=128), Queue(models.run)
    # It may outlive the command that started it, and must not keep that command's pipes open.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C lets the workers finish, and they need it
    print(file=report, flush=True)  # fails, and so ends this process, if its starter has gone
    threading.Thread(target=Server(models.description, queue).accept, args=(listener,), daemon=True).start()
    while True:
        queue.run_one_batch()


if __name__ == "__main__":
    main(sys.argv[1], *(Choice(*each) for each in json.loads(sys.argv[2])))
