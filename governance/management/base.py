"""What every command shares: an open installation, and failures as one clear line."""

import os
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error as DatabaseError
from django.db import connections

from governance.actions import install
from governance.errors import Problem
from governance.models import DEFAULT_TENANT


class Command(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    opens_installation = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser("memdocket", subcommand.replace("_", "-"), **kwargs)

    def run_from_argv(self, argv: list[str]) -> None:
        """Unlike Django's, it says a wrong flag in one line too, and names the command."""
        parser = self.create_parser(*argv[:2])
        try:
            options = vars(parser.parse_args(argv[2:]))
        except CommandError as error:
            sys.exit(f"{parser.prog}: {str(error).removeprefix('Error: ')}. See `{parser.prog} --help`.")
        try:
            self.execute(**options)
        except CommandError as error:
            sys.exit(f"{parser.prog}: {error}")
        except KeyboardInterrupt:
            sys.exit(f"{parser.prog}: Interrupted.")
        finally:
            connections.close_all()

    def execute(self, *args: Any, **options: Any) -> Any:
        os.umask(0o077)
        try:
            if self.opens_installation:
                install.open_installation()
            return super().execute(*args, **options)
        except Problem as problem:
            raise CommandError(problem.message) from problem
        except DatabaseError as error:
            cause = str(error).partition("\n")[0]
            raise CommandError(f"The database cannot be used: {cause}") from error
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise CommandError(cause) from error


def add_tenant_option(parser: CommandParser) -> None:
    parser.add_argument("--tenant", default=DEFAULT_TENANT, help="(default: %(default)s)")
