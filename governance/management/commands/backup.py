from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from governance import master_secret
from governance.actions import backup
from governance.management import base


class Command(base.Command):
    help = "Copy the installation while it runs: the data to FOLDER, the keys to their one place."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="new or empty")
        either = parser.add_mutually_exclusive_group()
        either.add_argument(
            "--keyring",
            type=Path,
            metavar="FOLDER",
            help="keep the keys there from now on (at first: beside FOLDER)",
        )
        either.add_argument(
            "--erasures-only", action="store_true", help="only the erasure records, for `restore --erasures`"
        )

    def handle(self, *args: Any, folder: Path, keyring: Path | None, **options: Any) -> str:
        if options["erasures_only"]:
            return (
                f"Wrote {folder}. Erasure records: {backup.back_up_erasures(folder).rows['erasurerecord']}."
            )
        made = backup.back_up(folder, keyring)
        rows = made.rows
        secret = (
            "The master secret is with them."
            if master_secret.in_use().in_home
            else f"The master secret is not with them: keep {master_secret.VARIABLE} safe."
        )
        return (
            f"Wrote {folder / backup.DATA_FOLDER}. Tenants {rows['tenant']}, memories {rows['memory']}, "
            f"events {rows['event']}.\nThe keys are in {made.keys_folder}, which each backup and erasure "
            f"replaces. {secret} A lost host needs both folders. Keep no earlier copy of the keys."
        )
