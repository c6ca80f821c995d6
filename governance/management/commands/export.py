import os
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.management.base import CommandError, CommandParser

from governance import transfer
from governance.management import base, progress
from governance.queries import actors


class Command(base.Command):
    help = "Write a tenant, or all that it holds on one subject or scope, as JSON lines in plain text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="a new file, or - for standard output")
        base.add_tenant_option(parser)
        parser.add_argument("--subject", help="only what is held on this person")
        parser.add_argument("--scope", help="where to look for the subject; alone, all of the scope")

    def handle(self, *args: Any, file: str, tenant: str, **options: Any) -> None:
        actor, path = actors.operator(tenant), Path(file)
        if file != "-" and os.path.lexists(path):
            raise CommandError(f"{file} exists already. Name a new file.")
        if not path.parent.is_dir():
            raise CommandError(f"There is no folder {path.parent}.")
        wanted = {"subject": options["subject"], "scope": options["scope"]}
        with (
            progress.bar("records") as advance,
            closing(transfer.export(actor=actor, progress=advance, **wanted)) as chunks,
        ):
            if file == "-":
                sys.stdout.buffer.writelines(chunks)
                return
            _write_whole(path, chunks)
        self.stdout.write(f"Wrote {file}. It is not encrypted, and no later erasure reaches it.")


def _write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """The name appears only once the file is complete."""
    with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as draft:
        try:
            draft.writelines(chunks)
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
