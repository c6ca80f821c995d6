"""A new place for text fails here until erasure covers it."""

import dataclasses

import pytest
from django.apps import apps
from django.db import models

from governance.models import SEALED_MODELS, SealedRow
from governance.storage import index, records, terms
from tests.actions.erase.helpers import HER, HIS, add_document, all_text, erase

# Ids, hashes, codes, and what admins configure. Any other text belongs in a row's `Content`.
NOT_USER_TEXT = {
    "Authenticator": "digest sealed",
    "AutomaticVerdict": "answered_by rivals",
    "Checkpoint": "note",
    "Claim": "holder",
    "Document": "audience root",
    "Erasure": "certificate checks decided_by first_approved_by plan previewed requested_by",
    "ErasureRecord": "certificate plan tenant_uid",
    "Event": "actor leaf mac new_status old_status source",
    "EventSpan": "source type",
    "Finding": "code model",
    "IndexEntry": "terms",
    "Installation": "index_version secret_check witnesses",
    "KeptCheckpoint": "note origin tenant_uid",
    "KeptKeys": "sealed",
    "KeptDecision": "details tenant_uid type",
    "KeyBackup": "folder",
    "Keyring": "installation secret_check",
    "LedgerHead": "erasing marker_lengths origin",
    "LegalHold": "memory_uid placed_by released_by",
    "Lift": "lifted_by markers",
    "Memory": "audience receipt removed_by superseded_by supersedes support",
    "RecordKey": "wrapped",
    "Reservation": "digest holders slot",
    "Review": "assignee before decided_by rivals",
    "Revocation": "event_mac name sealed tenant_uid",
    "Rule": "added_by against ended_by label reasons",
    "SentForm": "attempt digest sealed_answer",
    "Sentence": "leaf",
    "SignIn": "address sealed_grant",
    "SigningKey": "public_key wrapped",
    "Source": "name",
    "Subject": "audience",
    "Tally": "name source",
    "Tenant": "name sealed_marker_key sealed_policy",
    "Token": "digest groups",
    "TreeNode": "digest",
    "Vector": "embedder sealed",
    "Webhook": "last_error sealed_address topics",
    "WebhookMessage": "last_error topic",
}
# Sealed, but out of erasure's sight: hashes, ids, flags and dates.
OPAQUE = {"date", "import_id", "sha256", "salt", "field", "target"}
FIELDS = [
    (name, field.name, field.metadata.get("handling"))
    for name, model in SEALED_MODELS.items()
    if name != "legalhold"  # it stops the erasure of its name, and its release destroys that
    for field in dataclasses.fields(model.content_class)
]


def text_columns(model):
    kinds = (models.CharField, models.TextField, models.JSONField, models.BinaryField)
    own = {field.name for field in model._meta.fields if isinstance(field, kinds) and not field.choices}
    return own - {"uid", "sealed"} if issubclass(model, SealedRow) else own - {"uid"}


def test_no_column_holds_text_outside_a_sealed_record():
    found = {
        model.__name__: columns
        for label in ("governance", "review")
        for model in apps.get_app_config(label).get_models()
        if (columns := text_columns(model))
    }
    assert found == {model: set(columns.split()) for model, columns in NOT_USER_TEXT.items()}


def test_erasure_knows_every_sealed_model_and_field():
    assert set(SEALED_MODELS.values()) == {
        model for model in apps.get_models() if issubclass(model, SealedRow)
    }
    assert {field for _, field, handling in FIELDS if handling == "opaque"} == OPAQUE


@pytest.mark.parametrize(("model", "field"), [each[:2] for each in FIELDS if each[2] != "opaque"])
def test_a_name_in_any_sealed_field_is_erased(world, crm, chat, admin, model, field):
    held = crm.admit(HIS, key="shop")
    chat.write("Corvin Hale owns a bakery.", key="shop")
    crm.post(f"/memories/{held}/feedback", action="pin", reason="it matters")
    crm.post("/erasures", subject="Corvin Hale")
    add_document(crm, HIS)
    [row] = records.unseal(SEALED_MODELS[model].objects.filter(tenant=world.tenant).order_by("id")[:1])
    blank = getattr(row.content, field)
    setattr(
        row.content,
        field,
        [HER] if isinstance(blank, list) else {"by": HER} if isinstance(blank, dict) else HER,
    )
    records.seal(row)
    row.save()
    index.remove([row.id])
    index.add([(row, terms.of(row))])
    crm.admit(f"{HER} takes insulin.")
    erase(admin, HER)
    assert "quarrie" not in all_text(world)
