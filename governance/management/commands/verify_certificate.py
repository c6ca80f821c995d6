import base64
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from governance.management import base
from governance.proofs import certificates, notes


class Command(base.Command):
    help = "Check an erasure certificate with a public key. It needs no home, database or network."
    opens_installation = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--public-key", required=True, metavar="BASE64", help="as /api/v1/keys gives it")
        parser.add_argument("--name", help="with --salt: check that the certificate is about this name")
        parser.add_argument("--salt", metavar="BASE64", help="the subject_salt that the erasure handed out")

    def handle(
        self, *args: Any, file: Path, public_key: str, name: str | None, salt: str | None, **options: Any
    ) -> str:
        try:
            certificate = certificates.parse(file.read_bytes())
            checkpoint = certificates.verify(certificate, notes.public_key_from(public_key))
        except notes.BadNote as error:
            raise CommandError(f"--public-key: {error}") from None
        except certificates.BadCertificate as error:
            raise CommandError(f"The certificate does not verify. {error}") from None
        body = certificate["body"]
        lines = [
            f"Verified: certificate {body['id']} of tenant {body['tenant']}, issued {body['issued_at']}.",
            f"It is entry {certificate['inclusion']['index'] + 1} of the log {checkpoint.origin}.",
            ", ".join(f"{what}: {count}" for what, count in body["counts"].items()),
        ]
        if name or salt:
            if not _is_about(body, name, salt):
                raise CommandError(
                    "The certificate is genuine, but that name and salt are not its subject's."
                )
            lines.append("It is about the name given.")
        return "\n".join(lines)


def _is_about(body: dict[str, Any], name: str | None, salt: str | None) -> bool:
    if not (name and salt):
        raise CommandError("--name and --salt go together.")
    try:
        return certificates.is_about(body, base64.b64decode(salt.strip(), validate=True), name)
    except ValueError:
        raise CommandError("--salt must be base64, and --name text.") from None
