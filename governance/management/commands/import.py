import json
import time
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.template.defaultfilters import pluralize

from governance import transfer
from governance.management import base, progress
from governance.queries import actors

_DAY_FIRST = {"day-first": True, "month-first": False}
_LOG_SECONDS = 10


class Command(base.Command):
    help = "Import memories from another store's file, a folder of Markdown, or a Memdocket export."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="recognised by its content")
        base.add_tenant_option(parser)
        parser.add_argument(
            "--dry-run", action="store_true", help="show what would happen, and store nothing"
        )
        parser.add_argument("--dates", choices=list(_DAY_FIRST), help="how to read 03/04/2026 in a CSV file")
        parser.add_argument("--source", help="give the rows to this agent, as if it had written them")
        parser.add_argument("--scope", help="the scope of rows that have none")
        parser.add_argument("--shared", action="store_true", help="rows without a scope are for every scope")

    def handle(self, *args: Any, file: Path, tenant: str, dry_run: bool, **options: Any) -> None:
        actor, day_first = actors.operator(tenant), _DAY_FIRST.get(options["dates"])
        choices = {name: options[name] for name in ("source", "scope", "shared")}
        done, logged = 0, time.monotonic()

        def advance(rows: int, total: int) -> None:
            nonlocal done, logged
            bar(done := rows, total)
            if not self.stderr.isatty() and time.monotonic() - logged >= _LOG_SECONDS:  # a log shows no bar
                self.stderr.write(f"{done} of {total} rows")
                logged = time.monotonic()

        try:
            with progress.bar("rows") as bar:
                report = transfer.import_file(
                    file, actor=actor, dry_run=dry_run, day_first=day_first, progress=advance, **choices
                )
        except KeyboardInterrupt:
            again = "" if dry_run else " Run the command again to finish: nothing is added twice."
            raise CommandError(f"Stopped after {done} rows.{again}", returncode=130) from None
        self._print(report)
        if invalid := report.counts.get("invalid"):
            again = "" if dry_run else " Mend them and import the file again: the others are not added twice."
            raise CommandError(f"{invalid} of {report.total} rows cannot be read.{again}")

    def _print(self, report: transfer.Report) -> None:
        counts = "".join(f", {count} {outcome}" for outcome, count in report.counts.items())
        self.stdout.write(f"{report.format}: {report.total} row{pluralize(report.total)}{counts}")
        for group in report.groups:
            place = f"{group.file} {report.unit} {group.numbers}".strip()
            self.stdout.write(f"  {place}: {group.verdict.outcome} ({group.verdict.detail})")
        if report.dry_run:
            self.stdout.write("A dry run: nothing was stored. The first rows were read as:")
            for sample in report.samples:
                self.stdout.write(f"  {json.dumps(sample.fields, ensure_ascii=False, default=str)}")
        for warning in report.warnings:
            self.stderr.write(f"Warning: {warning}")
