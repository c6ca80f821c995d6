from typing import Any

from django.db import migrations, models

SEALED = ("Document", "Sentence", "Subject", "Memory", "Note", "Finding", "Erasure")


def find_newest_keys(apps: Any, editor: Any) -> None:
    heads = apps.get_model("governance", "LedgerHead").objects
    for name in SEALED:
        rows = apps.get_model("governance", name).objects.exclude(sealed=None)
        for tenant, newest in rows.values_list("tenant").annotate(models.Max("key_id")):
            heads.filter(tenant=tenant, newest_key__lt=newest).update(newest_key=newest)


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0005_webhook_queue"),
    ]

    operations = [
        migrations.CreateModel(
            name="KeyBackup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("folder", models.TextField()),
                ("destructions", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="StrandedKeys",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("below", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="ledgerhead",
            name="newest_key",
            field=models.BigIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Revocation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tenant_uid", models.CharField(max_length=16)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("token", "Token"),
                            ("role", "Role"),
                            ("password", "Password"),
                            ("source", "Source"),
                            ("webhook", "Webhook"),
                        ],
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(max_length=150)),
                ("sealed", models.BinaryField()),
                ("event_id", models.BigIntegerField()),
                ("event_mac", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_uid", "kind", "name"), name="revocation_name")
                ],
            },
        ),
        migrations.RunPython(find_newest_keys, hints={"model_name": "ledgerhead"}),
    ]
