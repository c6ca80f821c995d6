from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("governance", "0011_bound_tokens")]

    operations = [
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["scope", "tenant", "created_at"], name="memory_by_day"),
        ),
    ]
