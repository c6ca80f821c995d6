"""The `memdocket` command."""

import os
import re
import sys
from difflib import get_close_matches
from importlib.metadata import version

USAGE = """\
usage: memdocket COMMAND [--help]

  serve                 run the API, the console and the worker
  worker                run the worker alone: expiries, checkpoints, webhooks
  tenant                create or list tenants
  token                 create, list, rotate or revoke tokens
  user                  create console users, set passwords, remove roles
  policy                show or set a tenant's policy
  webhook               add, list or remove webhooks; send failed messages again
  import, export        move memories in and out
  backup, restore       copy the installation, and put a copy back
  verify                check the ledger, the tables and the receipts
  verify-certificate    check an erasure certificate, offline
  witness               watch the ledger from another host, with only a public key
  rotate-master-secret  seal the keys under a new master secret
  rotate-signing-key    sign with a new key from now on
  models                download the models, and have them read older memories
  reindex               build the search index anew
  mcp                   run the MCP server, as a client of the API"""
COMMANDS = [name for names in re.findall(r"^  (.+?)  ", USAGE, re.MULTILINE) for name in names.split(", ")]
# Django's other commands, such as `flush` and `loaddata`, would change rows behind the ledger's back.
_FOR_DEVELOPERS = ("check", "makemigrations", "showmigrations", "sqlmigrate", "shell")


def main() -> None:
    command, *arguments = sys.argv[1:] or ["--help"]
    if command == "help" and arguments:
        command, arguments = arguments[0], [*arguments[1:], "--help"]
    command = command.replace("_", "-")
    if command in ("help", "-h", "--help"):
        print(USAGE)
    elif command == "--version":
        print(version("memdocket"))
    elif command == "mcp":  # a client: it needs neither Django nor a home
        from governance.clients.mcp import cli

        cli.main(arguments)
    elif command == "witness":  # likewise
        from governance.clients import witness

        sys.exit(witness.main(arguments))
    elif command in (*COMMANDS, *_FOR_DEVELOPERS):
        _run(command, arguments)
    elif command.startswith("-"):
        sys.exit(f"memdocket: The command comes first, and {command} after it. See `memdocket --help`.")
    else:
        guess = "".join(f" Did you mean `{each}`?" for each in get_close_matches(command, COMMANDS, 1))
        sys.exit(f"memdocket: There is no command {command!r}.{guess} See `memdocket --help`.")


def _run(command: str, arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    from governance.errors import Problem
    from review.project import environment

    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # a locale may lack a letter
    os.environ["DJANGO_SETTINGS_MODULE"] = "review.project.settings"
    try:
        environment.check()
    except Problem as problem:
        sys.exit(f"memdocket {command}: {problem.message}")
    execute_from_command_line(["memdocket", command.replace("-", "_"), *arguments])
