"""The `memdocket` command."""

import os
import sys
from importlib.metadata import version

USAGE = """\
usage: memdocket COMMAND [--help]

  serve                 run the API, the console and the worker
  worker                run the worker alone: expiries, checkpoints, webhooks
  tenant                create or list tenants
  token                 create, list, rotate or revoke tokens
  user                  create console users, set passwords, remove roles
  policy                show or set a tenant's policy
  webhook               add, list or remove webhooks
  import, export        move memories in and out
  backup, restore       copy the installation, and put a copy back
  verify                check the ledger, the tables and the receipts
  verify-certificate    check an erasure certificate, offline
  rotate-signing-key    sign with a new key from now on
  reindex               build the search index anew
  mcp                   run the MCP server, as a client of the API"""


def main() -> None:
    command, *arguments = sys.argv[1:] or ["--help"]
    if command in ("help", "-h", "--help") and not arguments:
        print(USAGE)
    elif command == "--version":
        print(version("memdocket"))
    elif command == "mcp":  # a client: it needs neither Django nor a home
        from governance.clients.mcp import cli

        cli.main(arguments)
    else:
        from django.core.management import execute_from_command_line

        os.environ["DJANGO_SETTINGS_MODULE"] = "review.project.settings"
        execute_from_command_line(["memdocket", command.replace("-", "_"), *arguments])
