"""What every command shares: an open installation, and failures as one clear line."""

import os
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error as DatabaseError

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
            raise CommandError(str(error)) from error


def add_tenant_option(parser: CommandParser) -> None:
    parser.add_argument("--tenant", default=DEFAULT_TENANT)
