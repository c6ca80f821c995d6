import gc
import multiprocessing
import os
import socket
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import connections
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from governance import home, judges
from governance.management import base, worker
from review.management import links, welcome
from review.project import serving

_CONNECTIONS = 1024  # idle ones too
_SECONDS_TO_FINISH = 30


class Command(base.Command):
    help = "Serve the API and the console, and run the worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=1, help="serving processes")
        parser.add_argument(
            "--demo", action="store_true", help="add a `demo` tenant with a few weeks of history"
        )
        parser.add_argument("--no-worker", action="store_true", help="leave chores to `memdocket worker`")

    def handle(self, *args: Any, host: str, port: int, workers: int, demo: bool, **options: Any) -> None:
        if workers < 1 or not 0 < port < 2**16:
            raise CommandError("--workers must be at least 1, and --port from 1 to 65535.")
        address = _free_address(host, port)
        # Before the fork, so that all workers agree on who judges, and a failure stops the start.
        if notice := judges.notice():
            self.stderr.write(notice)
        if not home.setting("MEMDOCKET_PUBLIC_URL"):
            name = f"[{host}]" if ":" in host else host
            reachable = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, name)  # noqa: S104
            settings.PUBLIC_URL = f"http://{reachable}:{port}"
            settings.ALLOWED_HOSTS.append(name)
        links.note_address()
        self.stdout.write(welcome.prepare(demo, on_terminal=self.stdout.isatty()))
        self.stdout.flush()
        application = serving.Application()
        connections.close_all()  # a connection must not cross a fork
        gc.freeze()  # what is loaded by now stays, so the collector need not visit it
        gc.set_threshold(50_000, 20, 100)  # a batch makes many objects, and nearly all live until its end
        multiprocessing.set_start_method("fork", force=True)
        if not options["no_worker"]:
            multiprocessing.Process(target=worker.run, args=(os.getpid(),), daemon=True).start()
        Granian(
            "memdocket",
            address=address,
            port=port,
            interface=Interfaces.WSGI,
            workers=workers,
            blocking_threads=_CONNECTIONS,  # started as needed; `application` says how many may work
            backpressure=_CONNECTIONS,
            websockets=False,
            log_level=LogLevels.error,
            respawn_failed_workers=True,
            workers_kill_timeout=_SECONDS_TO_FINISH,
        ).serve(target_loader=lambda *_: application)


def _free_address(host: str, port: int) -> str:
    """Granian would share a port that is taken, and two installations would answer in turn."""
    try:
        with socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ) as probe:
            return str(probe.getsockname()[0])
    except OSError as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error.strerror}") from None
