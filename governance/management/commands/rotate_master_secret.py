from typing import Any

from governance import master_secret
from governance.actions import rotate_secret
from governance.management import base
from governance.queries import actors


class Command(base.Command):
    help = (
        "Seal the keys under a new master secret. It replaces master.secret in the home, or takes the new "
        f"secret from {master_secret.NEW_VARIABLE}, or its _FILE or _COMMAND. If cut short, run it again."
    )

    def handle(self, *args: Any, **options: Any) -> str:
        done = rotate_secret.rotate_master_secret(actor_name=actors.operator_name())
        lines = [
            "The new master secret was in use already."
            if done.keys is None
            else f"Rotated the master secret. Record keys: {done.keys}. Everyone must sign in again."
        ]
        if done.in_home:
            lines.append(f"The new one is in {master_secret.file()}. Copy it to any other host.")
        else:
            new = str(master_secret.set_by(master_secret.NEW_VARIABLE))
            lines.append(
                f"On every host, move {new} to {new.replace('_NEW', '')}, in place of the old secret."
            )
            if master_secret.file().exists():
                lines.append(f"{master_secret.file()} is of no more use.")
        if done.backup_replaced:
            lines.append(f"The keys in {done.backup} are replaced, and serve every earlier backup.")
        elif done.backup:
            lines.append(
                f"The keys in {done.backup} could not be replaced. Keep the old secret until the next backup."
            )
        lines.append("Any other copy of the keyring still opens with the old secret, and only with that.")
        return "\n".join(lines)
