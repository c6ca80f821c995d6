import django.db.models.deletion
from django.db import migrations, models

import governance.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0006_keys"),
    ]

    operations = [
        migrations.CreateModel(
            name="KeptDecision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tenant_uid", models.CharField(max_length=16)),
                ("type", models.CharField(max_length=32)),
                ("uid", models.CharField(max_length=16)),
                ("details", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="LegalHold",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16)),
                ("scope", models.BigIntegerField(default=0)),
                ("key_id", models.BigIntegerField()),
                ("sealed", models.BinaryField(null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("subject", "Subject"), ("scope", "Scope"), ("memory", "Memory")],
                        max_length=16,
                    ),
                ),
                ("held_scope", models.BigIntegerField(null=True)),
                ("name_digest", models.BigIntegerField(null=True)),
                ("memory_uid", models.CharField(default="", max_length=16)),
                ("placed_by", models.CharField(max_length=80)),
                ("placed_at", models.DateTimeField()),
                ("released_by", models.CharField(default="", max_length=80)),
                ("released_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Lift",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("lifted_by", models.CharField(max_length=80)),
                ("lifted_at", models.DateTimeField()),
                ("markers", models.JSONField(default=list)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="erasure",
            name="erasure_kind",
        ),
        migrations.AlterField(
            model_name="erasure",
            name="kind",
            field=models.CharField(
                choices=[
                    ("subject", "Subject"),
                    ("scope", "Scope"),
                    ("memory", "Memory"),
                    ("document", "Document"),
                    ("retention", "Retention"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="type",
            field=models.CharField(
                choices=[
                    ("admitted", "Admitted"),
                    ("quarantined", "Quarantined"),
                    ("outranked", "Outranked"),
                    ("refused", "Refused"),
                    ("imported", "Imported"),
                    ("repeated", "Repeated"),
                    ("extended", "Extended"),
                    ("reserved", "Reserved"),
                    ("erasure_overridden", "Erasure Overridden"),
                    ("accepted", "Accepted"),
                    ("rejected", "Rejected"),
                    ("superseded", "Superseded"),
                    ("archived", "Archived"),
                    ("deleted", "Deleted"),
                    ("restored", "Restored"),
                    ("expired", "Expired"),
                    ("reverted", "Reverted"),
                    ("rolled_back", "Rolled Back"),
                    ("important", "Important"),
                    ("unimportant", "Unimportant"),
                    ("pinned", "Pinned"),
                    ("unpinned", "Unpinned"),
                    ("review_overdue", "Review Overdue"),
                    ("review_contested", "Review Contested"),
                    ("review_decided", "Review Decided"),
                    ("review_undone", "Review Undone"),
                    ("trust_changed", "Trust Changed"),
                    ("document_added", "Document Added"),
                    ("erased", "Erased"),
                    ("redacted", "Redacted"),
                    ("erasure_requested", "Erasure Requested"),
                    ("erasure_approved", "Erasure Approved"),
                    ("erasure_declined", "Erasure Declined"),
                    ("erasure_applied", "Erasure Applied"),
                    ("erasure_probed", "Erasure Probed"),
                    ("erasure_failed", "Erasure Failed"),
                    ("erasure_certified", "Erasure Certified"),
                    ("erasure_due_soon", "Erasure Due Soon"),
                    ("erasure_overdue", "Erasure Overdue"),
                    ("erasure_lifted", "Erasure Lifted"),
                    ("hold_placed", "Hold Placed"),
                    ("hold_released", "Hold Released"),
                    ("retention_applied", "Retention Applied"),
                    ("tenant_created", "Tenant Created"),
                    ("policy_changed", "Policy Changed"),
                    ("source_created", "Source Created"),
                    ("source_suspended", "Source Suspended"),
                    ("source_resumed", "Source Resumed"),
                    ("source_rolled_back", "Source Rolled Back"),
                    ("token_created", "Token Created"),
                    ("token_revoked", "Token Revoked"),
                    ("role_changed", "Role Changed"),
                    ("password_set", "Password Set"),
                    ("webhook_changed", "Webhook Changed"),
                    ("signing_key_rotated", "Signing Key Rotated"),
                    ("exported", "Exported"),
                    ("export_loaded", "Export Loaded"),
                    ("log_restarted", "Log Restarted"),
                ],
                max_length=32,
            ),
        ),
        migrations.AddConstraint(
            model_name="erasure",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["subject", "scope", "memory", "document", "retention"])),
                name="erasure_kind",
            ),
        ),
        migrations.AddConstraint(
            model_name="keptdecision",
            constraint=models.UniqueConstraint(fields=("tenant_uid", "type", "uid"), name="kept_decision"),
        ),
        migrations.AddField(
            model_name="legalhold",
            name="note",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.note",
            ),
        ),
        migrations.AddField(
            model_name="legalhold",
            name="release_note",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.note",
            ),
        ),
        migrations.AddField(
            model_name="legalhold",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.AddField(
            model_name="lift",
            name="erasure",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="lift", to="governance.erasure"
            ),
        ),
        migrations.AddField(
            model_name="lift",
            name="note",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.note",
            ),
        ),
        migrations.AddField(
            model_name="lift",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.AddIndex(
            model_name="legalhold",
            index=models.Index(fields=["tenant", "released_at", "id"], name="legal_hold_standing"),
        ),
        migrations.AddConstraint(
            model_name="legalhold",
            constraint=models.UniqueConstraint(fields=("tenant", "uid"), name="legal_hold_uid"),
        ),
        migrations.AddConstraint(
            model_name="legalhold",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["subject", "scope", "memory"])), name="legal_hold_kind"
            ),
        ),
        migrations.AddIndex(
            model_name="lift",
            index=models.Index(fields=["tenant", "id"], name="lift_by_tenant"),
        ),
    ]
