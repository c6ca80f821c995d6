from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from governance import home
from governance.actions import backup
from governance.management import base


class Command(base.Command):
    help = "Copy the installation while it runs: the data to FOLDER/data, then the keyring and master secret."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="new or empty")
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--keyring", type=Path, metavar="FOLDER", help="in place of FOLDER/keyring")
        either.add_argument(
            "--erasures-only", action="store_true", help="only the erasure records, for `restore --erasures`"
        )

    def handle(self, *args: Any, folder: Path, keyring: Path | None, **options: Any) -> str:
        if options["erasures_only"]:
            return (
                f"Wrote {folder}. Erasure records: {backup.back_up_erasures(folder).rows['erasurerecord']}."
            )
        rows = backup.back_up(folder, keyring).rows
        secret = (
            f"The master secret is not in it: keep {home.SECRET_VARIABLE} safe."
            if home.setting(home.SECRET_VARIABLE)
            else "The master secret is with it."
        )
        return (
            f"Wrote {folder / backup.DATA_FOLDER}. Tenants {rows['tenant']}, memories {rows['memory']}, "
            f"events {rows['event']}.\nWrote {keyring or folder / backup.KEYRING_FOLDER}. {secret} "
            "Store it apart from the data: no later erasure reaches the two together."
        )
