import codecs
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from governance.management import base
from governance.queries import actors, verify


class Command(base.Command):
    help = "Check the ledger, the tables and the receipts, and name the first bad event or row."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--checkpoint",
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help="a signed checkpoint kept elsewhere, which the log must extend",
        )
        parser.add_argument("--deep", action="store_true", help="also search every record for erased names")
        parser.add_argument("--tenant", help="only this one")

    def handle(
        self, *args: Any, checkpoint: list[Path], deep: bool, tenant: str | None, **options: Any
    ) -> None:
        notes = [_as_signed(file.read_bytes()) for file in checkpoint]
        only = actors.tenant_named(tenant) if tenant else None
        with tqdm(unit="", disable=None, leave=False) as bar:

            def progress(stage: str, done: int, total: int) -> None:
                if not bar.disable and (stage, total) != (bar.desc, bar.total):
                    bar.set_description_str(stage, refresh=False)
                    bar.reset(total)
                bar.update(done)

            for each in verify.verify(notes, tenant=only, deep=deep, progress=progress):
                bar.clear()
                self.stdout.write(
                    f"{each.tenant}: verified. Events {each.events}, checkpoints {each.checkpoints}, "
                    f"records {each.records}, receipts {each.receipts}, certificates {each.certificates}."
                    + (
                        f" Subjects, reasons and requests whose key is lost: {len(each.lost)}."
                        if each.lost
                        else ""
                    )
                )


def _as_signed(saved: bytes) -> str:
    """A shell or an editor may have changed the line ends, and PowerShell saves as UTF-16."""
    encoding = "utf-16" if saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return saved.decode(encoding, errors="replace").replace("\r\n", "\n").strip() + "\n"
