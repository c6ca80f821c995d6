"""A copy of the package with more migrations, as a later release would bring."""

import shutil
from pathlib import Path

import governance
from governance.storage import schemas

_MIGRATION = """
from django.db import migrations, models

def fill(apps, editor):
    for row in apps.get_model("governance", "{model}").objects.all():
        row.{column} = {value}
        row.save()

class Migration(migrations.Migration):
    dependencies = [("governance", "{after}")]
    operations = [{operations}]
"""
_FIELD = 'models.CharField(max_length=64, default="")'


def make(folder, changing_the_keyring):
    """The environment that runs it. Each new column is added, filled from the rows, then required."""
    package = shutil.copytree(Path(governance.__file__).parent, folder / "governance")
    [after] = [each.partition(".")[2] for each in schemas.current() if each.startswith("governance.")]
    columns = [("Source", "shouted", "row.name.upper()")]
    if changing_the_keyring:
        columns.append(("SigningKey", "algorithm", '"ed25519"'))
    for model, column, value in columns:
        steps = {
            "add": f'AddField("{model}", "{column}", models.CharField(max_length=64, null=True))',
            "fill": f'RunPython(fill, hints={{"model_name": "{model.lower()}"}})',
            "require": f'AlterField("{model}", "{column}", {_FIELD})',
        }
        for step, operation in steps.items():
            text = _MIGRATION.format(
                model=model, column=column, value=value, after=after, operations=f"migrations.{operation}"
            )
            after = f"9000_{step}_{column}"
            (package / "migrations" / f"{after}.py").write_text(text)
        with (package / "models/__init__.py").open("a") as declared:
            declared.write(f'from django.db import models\n{model}.add_to_class("{column}", {_FIELD})\n')
    return {"PYTHONPATH": str(folder)}
