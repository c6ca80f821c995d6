from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0015_teamwork"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="installation",
            name="witnessed_at",
        ),
        migrations.AddField(
            model_name="installation",
            name="witnesses",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="signin",
            name="asked_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="signin",
            name="sealed_grant",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="signin",
            name="vouched_at",
            field=models.DateTimeField(null=True),
        ),
    ]
