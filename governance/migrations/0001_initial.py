import django.db.models.deletion
import django.db.models.expressions
from django.conf import settings
from django.db import migrations, models

import governance.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "term",
                        "shelf",
                        "scope",
                        "audience",
                        "record",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("term", models.BigIntegerField()),
                ("shelf", models.SmallIntegerField()),
                ("scope", models.BigIntegerField()),
                ("audience", models.IntegerField()),
                ("record", models.BigIntegerField()),
            ],
            options={
                "managed": False,
            },
        ),
        migrations.CreateModel(
            name="Tenant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64, unique=True)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16, unique=True)),
                ("created_at", models.DateTimeField()),
                ("sealed_policy", models.BinaryField()),
                ("sealed_marker_key", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="IndexEntry",
            fields=[
                ("record", models.BigIntegerField(primary_key=True, serialize=False)),
                ("shelf", models.SmallIntegerField()),
                ("scope", models.BigIntegerField()),
                ("audience", models.IntegerField()),
                ("terms", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.CharField(max_length=16)),
                ("secret_check", models.CharField(max_length=64)),
                ("index_version", models.CharField(max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="KeptCheckpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("origin", models.CharField(max_length=200, unique=True)),
                ("tenant_uid", models.CharField(db_index=True, max_length=16)),
                ("size", models.BigIntegerField()),
                ("note", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Keyring",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("installation", models.CharField(max_length=16)),
                ("secret_check", models.CharField(max_length=64)),
                ("next_key_id", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16)),
                ("scope", models.BigIntegerField(default=0)),
                ("key_id", models.BigIntegerField()),
                ("sealed", models.BinaryField(null=True)),
                ("audience", models.CharField(max_length=80)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("rejected", "Rejected"),
                            ("archived", "Archived"),
                            ("deleted", "Deleted"),
                            ("expired", "Expired"),
                            ("erased", "Erased"),
                        ],
                        max_length=16,
                    ),
                ),
                ("admitted", models.BooleanField(default=False)),
                ("by_person", models.BooleanField(default=False)),
                (
                    "provenance",
                    models.CharField(
                        choices=[("observed", "Observed"), ("seed", "Seed")],
                        default="observed",
                        max_length=16,
                    ),
                ),
                (
                    "grounding",
                    models.CharField(
                        choices=[
                            ("ungrounded", "Ungrounded"),
                            ("grounded_verbatim", "Verbatim"),
                            ("grounded_resolved", "Resolved"),
                        ],
                        default="ungrounded",
                        max_length=24,
                    ),
                ),
                ("receipt", models.JSONField(null=True)),
                ("importance", models.FloatField()),
                ("pinned", models.BooleanField(default=False)),
                ("rank", models.BigIntegerField()),
                ("created_at", models.DateTimeField()),
                ("stored_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(null=True)),
                ("supersedes", models.JSONField(default=list)),
                ("superseded_by", models.CharField(default="", max_length=16)),
                ("removed_by", models.CharField(default="", max_length=80)),
                ("revision", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16)),
                ("scope", models.BigIntegerField(default=0)),
                ("key_id", models.BigIntegerField()),
                ("sealed", models.BinaryField(null=True)),
                ("general", models.BooleanField(default=False)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RecordKey",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("wrapped", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="SigningKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_key", models.CharField(max_length=44, unique=True)),
                ("wrapped", models.BinaryField()),
                ("created_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField()),
                ("suspended", models.BooleanField(default=False)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16, unique=True)),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("agent", "Agent"),
                            ("reviewer", "Reviewer"),
                            ("auditor", "Auditor"),
                            ("admin", "Admin"),
                        ],
                        max_length=16,
                    ),
                ),
                ("groups", models.JSONField(default=list)),
                ("created_at", models.DateTimeField()),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tokens",
                        to="governance.source",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "tenant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="governance.tenant",
                    ),
                ),
                ("size", models.BigIntegerField()),
                ("note", models.TextField()),
                ("signed_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="LedgerHead",
            fields=[
                (
                    "tenant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="head",
                        serialize=False,
                        to="governance.tenant",
                    ),
                ),
                ("origin", models.CharField(max_length=200)),
                ("size", models.BigIntegerField(default=0)),
                ("rows", models.BigIntegerField(default=0)),
                ("marker_lengths", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16)),
                ("scope", models.BigIntegerField(default=0)),
                ("key_id", models.BigIntegerField()),
                ("sealed", models.BinaryField(null=True)),
                ("audience", models.CharField(max_length=80)),
                ("created_at", models.DateTimeField()),
                ("root", models.CharField(max_length=44)),
                ("size", models.PositiveIntegerField()),
                ("added_seq", models.BigIntegerField()),
                ("redactions", models.PositiveIntegerField(default=0)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16)),
                ("scope", models.BigIntegerField(default=0)),
                ("key_id", models.BigIntegerField()),
                ("sealed", models.BinaryField(null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("subject", "Subject"),
                            ("scope", "Scope"),
                            ("memory", "Memory"),
                            ("document", "Document"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("requested", "Requested"),
                            ("declined", "Declined"),
                            ("fulfilled", "Fulfilled"),
                            ("applied", "Applied"),
                            ("probed", "Probed"),
                            ("failed", "Failed"),
                            ("certified", "Certified"),
                        ],
                        max_length=16,
                    ),
                ),
                ("requested_by", models.CharField(max_length=80)),
                ("requested_at", models.DateTimeField()),
                ("decided_by", models.CharField(default="", max_length=80)),
                ("decided_at", models.DateTimeField(null=True)),
                ("plan", models.JSONField(null=True)),
                ("checks", models.JSONField(default=list)),
                ("certificate", models.TextField(default="")),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.note",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ErasureRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tenant_uid", models.CharField(max_length=16)),
                ("uid", models.CharField(max_length=16)),
                ("plan", models.JSONField()),
                ("certificate", models.TextField(default="")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_uid", "uid"), name="erasure_record_uid")
                ],
            },
        ),
        migrations.CreateModel(
            name="Marker",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("digest", models.BigIntegerField(db_index=True)),
                ("scope", models.BigIntegerField()),
                ("length", models.PositiveSmallIntegerField()),
                (
                    "erasure",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="markers",
                        to="governance.erasure",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16)),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("decided", "Decided"), ("withdrawn", "Withdrawn")],
                        default="open",
                        max_length=16,
                    ),
                ),
                ("opened_at", models.DateTimeField()),
                ("overdue", models.BooleanField(default=False)),
                ("count", models.PositiveIntegerField(default=1)),
                ("revision", models.PositiveIntegerField(default=0)),
                (
                    "choice",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("old", "Old"),
                            ("both", "Both"),
                            ("neither", "Neither"),
                            ("edit", "Edit"),
                        ],
                        default="",
                        max_length=16,
                    ),
                ),
                ("decided_by", models.CharField(default="", max_length=80)),
                ("decided_at", models.DateTimeField(null=True)),
                ("rivals", models.JSONField(default=list)),
                ("before", models.JSONField(default=dict)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reviews",
                        to="governance.memory",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.note",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.source",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="memory",
            name="document",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.document",
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.CreateModel(
            name="Refusal",
            fields=[
                ("digest", models.BigIntegerField(primary_key=True, serialize=False)),
                ("at", models.DateTimeField(db_index=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sentence",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16)),
                ("scope", models.BigIntegerField(default=0)),
                ("key_id", models.BigIntegerField()),
                ("sealed", models.BinaryField(null=True)),
                ("position", models.PositiveIntegerField()),
                ("byte_start", models.PositiveIntegerField()),
                ("byte_end", models.PositiveIntegerField()),
                ("leaf", models.BinaryField()),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sentences",
                        to="governance.document",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrustLedger",
            fields=[
                ("weighed_wins", models.FloatField(default=0)),
                ("weighed_losses", models.FloatField(default=0)),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "source",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="ledger",
                        serialize=False,
                        to="governance.source",
                    ),
                ),
                ("writes", models.PositiveBigIntegerField(default=0)),
                ("wins", models.PositiveBigIntegerField(default=0)),
                ("losses", models.PositiveBigIntegerField(default=0)),
                ("tombstones", models.PositiveBigIntegerField(default=0)),
                ("quarantines", models.PositiveBigIntegerField(default=0)),
                ("open_reviews", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Reservation",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("slot", models.CharField(max_length=64)),
                ("holders", models.JSONField()),
                ("seq", models.BigIntegerField()),
                ("expires_at", models.DateTimeField(db_index=True)),
                ("spent", models.BooleanField(default=False)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.source",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="memory",
            name="source",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.source",
            ),
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16)),
                ("scope", models.BigIntegerField(default=0)),
                ("key_id", models.BigIntegerField()),
                ("sealed", models.BinaryField(null=True)),
                ("code", models.CharField(max_length=40)),
                ("at", models.DateTimeField()),
                ("model", models.CharField(default="", max_length=200)),
                ("model_score", models.FloatField(null=True)),
                (
                    "review",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="findings",
                        to="governance.review",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="findings",
                        to="governance.memory",
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.memory",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Subject",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16)),
                ("scope", models.BigIntegerField(default=0)),
                ("key_id", models.BigIntegerField()),
                ("sealed", models.BinaryField(null=True)),
                ("audience", models.CharField(max_length=80)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tenant",
                        "hour",
                        "source",
                        "name",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("hour", models.DateTimeField()),
                ("source", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=48)),
                ("count", models.BigIntegerField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TokenUse",
            fields=[
                (
                    "token",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="use",
                        serialize=False,
                        to="governance.token",
                    ),
                ),
                ("minute", models.DateTimeField()),
                ("granted", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="TreeNode",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tenant",
                        "level",
                        "position",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("level", models.PositiveSmallIntegerField()),
                ("position", models.BigIntegerField()),
                ("digest", models.BinaryField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrustEntry",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("weighed_wins", models.FloatField(default=0)),
                ("weighed_losses", models.FloatField(default=0)),
                ("decided_at", models.DateTimeField(null=True)),
                ("wins", models.PositiveIntegerField()),
                ("losses", models.PositiveIntegerField()),
                (
                    "review",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.review",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="trust_entries",
                        to="governance.source",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("uid", models.CharField(default=governance.models.base.new_uid, max_length=16, unique=True)),
                ("sealed_address", models.BinaryField()),
                ("topics", models.JSONField(default=list)),
                ("created_at", models.DateTimeField()),
                ("delivered_seq", models.BigIntegerField()),
                ("failures", models.PositiveIntegerField(default=0)),
                ("last_error", models.CharField(default="", max_length=200)),
                ("next_attempt_at", models.DateTimeField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "review",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="claim",
                        serialize=False,
                        to="governance.review",
                    ),
                ),
                ("holder", models.CharField(max_length=80)),
                ("until", models.DateTimeField()),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="governance.tenant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("agent", "Agent"),
                            ("reviewer", "Reviewer"),
                            ("auditor", "Auditor"),
                            ("admin", "Admin"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="governance.tenant",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "tenant"), name="one_role_per_tenant"),
                    models.CheckConstraint(
                        condition=models.Q(("role__in", ["agent", "reviewer", "auditor", "admin"])),
                        name="membership_role",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("role", "agent"), _negated=True), name="people_are_not_agents"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("seq", models.BigIntegerField()),
                ("at", models.DateTimeField()),
                (
                    "type",
                    models.CharField(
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
                ("actor", models.CharField(max_length=80)),
                ("source", models.CharField(default="", max_length=64)),
                ("old_status", models.CharField(default="", max_length=16)),
                ("new_status", models.CharField(default="", max_length=16)),
                ("leaf", models.BinaryField()),
                ("mac", models.BinaryField()),
                (
                    "review",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.review",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="governance.memory",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.note",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant", "type", "id"], name="event_by_type"),
                    models.Index(fields=["tenant", "actor", "id"], name="event_by_actor"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "id",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        models.F("tenant"), "*", models.Value(1099511627776)
                                    ),
                                    "+",
                                    models.F("seq"),
                                ),
                            ),
                            ("seq__gte", 1),
                        ),
                        name="event_id_is_its_seq",
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="erasure",
            index=models.Index(fields=["status", "tenant", "id"], name="erasure_by_status"),
        ),
        migrations.AddConstraint(
            model_name="erasure",
            constraint=models.UniqueConstraint(fields=("tenant", "uid"), name="erasure_uid"),
        ),
        migrations.AddConstraint(
            model_name="erasure",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["subject", "scope", "memory", "document"])),
                name="erasure_kind",
            ),
        ),
        migrations.AddConstraint(
            model_name="erasure",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "status__in",
                        ["requested", "declined", "fulfilled", "applied", "probed", "failed", "certified"],
                    )
                ),
                name="erasure_status",
            ),
        ),
        migrations.AddConstraint(
            model_name="erasure",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("sealed__isnull", True),
                        ("status", "certified"),
                        models.Q(("certificate", ""), _negated=True),
                    ),
                    models.Q(models.Q(("status", "certified"), _negated=True), ("certificate", "")),
                    _connector="OR",
                ),
                name="certified_erasures_keep_no_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="sentence",
            constraint=models.UniqueConstraint(fields=("document", "position"), name="sentence_position"),
        ),
        migrations.AddField(
            model_name="trustledger",
            name="tenant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="governance.tenant"
            ),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="source_name"),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["tenant", "status", "id"], name="review_queue"),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["source", "status", "id"], name="review_by_source"),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["tenant", "decided_at"], name="review_by_decision_time"),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(fields=("tenant", "uid"), name="review_uid"),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "open")), fields=("memory",), name="one_open_review"
            ),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["open", "decided", "withdrawn"])), name="review_status"
            ),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("choice__in", ["new", "old", "both", "neither", "edit"]),
                        ("decided_at__isnull", False),
                        ("status", "decided"),
                    ),
                    models.Q(
                        models.Q(("status", "decided"), _negated=True),
                        ("choice", ""),
                        ("decided_at__isnull", True),
                    ),
                    _connector="OR",
                ),
                name="decided_reviews_have_a_decision",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["tenant", "status", "pinned", "rank", "id"], name="memory_by_score"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                fields=["scope", "tenant", "status", "pinned", "rank", "id"], name="memory_in_scope"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["source", "provenance", "stored_at"], name="memory_by_source"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)),
                fields=["tenant", "status", "expires_at"],
                name="memory_by_expiry",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("document__isnull", False)),
                fields=["document"],
                name="memory_by_document",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(fields=("tenant", "uid"), name="memory_uid"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "status__in",
                        [
                            "pending",
                            "active",
                            "superseded",
                            "rejected",
                            "archived",
                            "deleted",
                            "expired",
                            "erased",
                        ],
                    )
                ),
                name="memory_status",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("grounding__in", ["ungrounded", "grounded_verbatim", "grounded_resolved"])
                ),
                name="memory_grounding",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(("provenance__in", ["observed", "seed"])), name="memory_provenance"
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(("importance__range", (0, 1))), name="memory_importance"
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("sealed__isnull", True), ("status", "erased")),
                    models.Q(models.Q(("status", "erased"), _negated=True), ("sealed__isnull", False)),
                    _connector="OR",
                ),
                name="only_erased_memories_lack_text",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "active"), _negated=True), ("admitted", True), _connector="OR"
                ),
                name="active_is_admitted",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(fields=["tenant", "code", "id"], name="finding_by_code"),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(fields=("tenant", "uid"), name="document_uid"),
        ),
        migrations.AddConstraint(
            model_name="subject",
            constraint=models.UniqueConstraint(fields=("tenant", "uid"), name="subject_uid"),
        ),
        migrations.AddField(
            model_name="tokenuse",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.AddConstraint(
            model_name="token",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["agent", "reviewer", "auditor", "admin"])), name="token_role"
            ),
        ),
        migrations.AddIndex(
            model_name="trustentry",
            index=models.Index(fields=["source", "id"], name="trust_entry_by_source"),
        ),
    ]
