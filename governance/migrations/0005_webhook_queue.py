import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("governance", "0004_judge")]

    operations = [
        # What was not yet delivered lies beyond this place in the ledger, and so is queued.
        migrations.RenameField("webhook", "delivered_seq", "queued_seq"),
        migrations.RenameField("webhook", "next_attempt_at", "paused_until"),
        migrations.AlterField("webhook", "paused_until", models.DateTimeField(null=True)),
        migrations.AddField("webhook", "leased_until", models.DateTimeField(null=True)),
        migrations.AddField("webhook", "disabled", models.BooleanField(default=False)),
        migrations.CreateModel(
            name="WebhookMessage",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("topic", models.CharField(max_length=32)),
                ("queued_at", models.DateTimeField()),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("last_error", models.CharField(default="", max_length=200)),
                ("retry_at", models.DateTimeField(null=True)),
                ("failed", models.BooleanField(default=False)),
                (
                    "event",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.event",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="governance.webhook",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("failed", False)),
                        fields=["webhook", "id"],
                        name="waiting_messages",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("webhook", "event", "topic"), name="queued_once")
                ],
            },
        ),
    ]
