from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from governance.actions import restore_backup
from governance.management import base
from governance.queries import actors

_NEXT = "Run `memdocket verify --deep`, and revoke again the tokens and roles that were revoked since."


class Command(base.Command):
    help = (
        "Put a backup back. A keyring that is in place stays, and its later erasures are carried out again."
    )
    opens_installation = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, nargs="?", help="as given to `backup`")
        parser.add_argument("--replace", action="store_true", help="discard what the database holds now")
        parser.add_argument("--keyring", type=Path, metavar="FOLDER", help="in place of FOLDER/keyring")
        parser.add_argument(
            "--erasures", type=Path, metavar="FOLDER", help="the latest `backup --erasures-only`"
        )
        parser.add_argument(
            "--allow-erased-to-return",
            action="store_true",
            help="use the backup's keyring without --erasures: whoever was erased since then returns",
        )
        parser.add_argument(
            "--finish", action="store_true", help="without a folder, after pg_restore or the like"
        )

    def handle(self, *args: Any, folder: Path | None, finish: bool, **options: Any) -> str:
        if finish == (folder is not None):
            raise CommandError("Name a backup's folder, or give --finish if other tools put the data back.")
        if folder is None:
            replayed = restore_backup.finish(actor_name=actors.operator_name())
            return f"The restore is finished. Erasures carried out again: {replayed}.\n{_NEXT}"
        done = restore_backup.restore(
            folder,
            actor_name=actors.operator_name(),
            keyring_folder=options["keyring"],
            erasures_folder=options["erasures"],
            allow_erased_to_return=options["allow_erased_to_return"],
            replace=options["replace"],
        )
        keys = "beside the keyring in place" if done.kept_keyring else "and the keyring"
        return (
            f"Restored the data of {done.taken_at:%Y-%m-%d %H:%M} UTC {keys}. "
            f"Erasures carried out again: {done.replayed}.\n{_NEXT}"
        )
