from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0003_filters"),
    ]

    operations = [
        migrations.CreateModel(
            name="Vector",
            fields=[
                ("record", models.BigIntegerField(primary_key=True, serialize=False)),
                ("key_id", models.BigIntegerField()),
                ("embedder", models.CharField(max_length=40)),
                ("sealed", models.BinaryField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="memory",
            name="memory_grounding",
        ),
        migrations.AddField(
            model_name="memory",
            name="support",
            field=models.JSONField(null=True),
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
        migrations.AlterField(
            model_name="memory",
            name="grounding",
            field=models.CharField(
                choices=[
                    ("ungrounded", "Ungrounded"),
                    ("grounded_verbatim", "Verbatim"),
                    ("grounded_resolved", "Resolved"),
                    ("grounded_model", "Model"),
                    ("unverified", "Unverified"),
                ],
                default="ungrounded",
                max_length=24,
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "grounding__in",
                        [
                            "ungrounded",
                            "grounded_verbatim",
                            "grounded_resolved",
                            "grounded_model",
                            "unverified",
                        ],
                    )
                ),
                name="memory_grounding",
            ),
        ),
    ]
