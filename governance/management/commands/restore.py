from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from governance.actions import restore_backup
from governance.management import base
from governance.queries import actors


class Command(base.Command):
    help = "Put a backup back. A keyring that is in place stays, and later erasures and revocations hold."
    opens_installation = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, nargs="?", help="as given to `backup`")
        parser.add_argument("--replace", action="store_true", help="discard what the database holds now")
        parser.add_argument(
            "--keyring", type=Path, metavar="FOLDER", help="where the keys are, if they have moved"
        )
        parser.add_argument(
            "--erasures", type=Path, metavar="FOLDER", help="the latest `backup --erasures-only`"
        )
        parser.add_argument(
            "--allow-erased-to-return",
            action="store_true",
            help="use release 1's keyring backup without --erasures: whoever was erased since returns",
        )
        parser.add_argument(
            "--accept-lost-keys",
            action="store_true",
            help="go on with a keyring that is older than the data: records without a key cannot be read",
        )
        parser.add_argument(
            "--finish", action="store_true", help="without a folder, after pg_restore or the like"
        )

    def handle(self, *args: Any, folder: Path | None, finish: bool, **options: Any) -> str:
        if finish == (folder is not None):
            raise CommandError("Name a backup's folder, or give --finish if other tools put the data back.")
        if folder is None:
            finished = restore_backup.finish(
                actor_name=actors.operator_name(), accept_lost_keys=options["accept_lost_keys"]
            )
            return f"The restore is finished. {_summary(finished)}"
        done = restore_backup.restore(
            folder,
            actor_name=actors.operator_name(),
            keyring_folder=options["keyring"],
            erasures_folder=options["erasures"],
            allow_erased_to_return=options["allow_erased_to_return"],
            replace=options["replace"],
            accept_lost_keys=options["accept_lost_keys"],
        )
        keys = "beside the keyring in place"
        if done.keys_taken_at:
            keys = f"with the keys, erasures and revocations of {done.keys_taken_at:%Y-%m-%d %H:%M} UTC"
        return f"Restored the data of {done.taken_at:%Y-%m-%d %H:%M} UTC {keys}. {_summary(done.finished)}"


def _summary(finished: restore_backup.Finished) -> str:
    lost = f" Records whose key is lost: {finished.lost}." if finished.lost else ""
    return (
        f"Erasures carried out again: {finished.replayed}.{lost}\n"
        "Run `memdocket verify --deep`, then `memdocket backup`."
    )
