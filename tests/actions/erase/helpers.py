from governance.models import SEALED_MODELS
from governance.storage import records

HER = "Ysolde Quarrie"
HIS = "Corvin Hale owns a bookshop."


def erase(admin, subject=None, **fields):
    """The body of the certificate."""
    reply = admin.post("/erasures", **({"subject": subject} if subject else {}), **fields)
    assert reply.status_code == 201, reply.text
    return reply.json()["certificate"]["body"]


def preview(admin, subject=None, **fields):
    reply = admin.post("/erasures", dry_run=True, **({"subject": subject} if subject else {}), **fields)
    assert reply.status_code == 200, reply.text
    return reply.json()


def read(client, memory):
    return client.get(f"/memories/{memory}").raise_for_status().json()


def add_document(client, text, **fields):
    return client.post("/documents", text=text, **fields).raise_for_status().json()["id"]


def sentences(client, document):
    return [
        each["text"] and each["text"].strip()
        for each in client.get(f"/documents/{document}").json()["sentences"]
    ]


def all_text(world):
    """Of every record that still opens, in lower case."""
    rows = [row for model in SEALED_MODELS.values() for row in model.objects.filter(tenant=world.tenant)]
    return " ".join(str(vars(row.content)) for row in records.unseal(rows)).lower()


def spread_her_around(crm, chat, admin):
    """Her name in every kind of record. Returns two bystanders: one cites a document, one quotes her."""
    document = add_document(
        crm, f"{HER} takes insulin. She earns 91000 a year. {HIS}", title=f"Call with {HER}"
    )
    crm.admit(f"{HER} takes insulin.", evidence=f"{HER} takes insulin.", document=document)
    citing = crm.admit(HIS, evidence=f"She earns 91000 a year. {HIS}", document=document)
    quoting = crm.admit("Noor Sato has a cat.", evidence=f"{HER} takes insulin. Noor Sato has a cat.")
    crm.admit("Team", key="ysolde.quarrie/plan")
    old = crm.admit(f"Ask {HER} for the keys.", key="keys")
    crm.admit("Ask the porter for the keys.", key="keys", supersedes=[old])
    assert chat.write(f"{HER} has the keys.", key="keys")["outcome"] == "quarantined"
    gone = crm.admit("The lift is broken.", key="lift")
    crm.post(f"/memories/{gone}/delete", reason=f"{HER} fixed it").raise_for_status()
    assert crm.post("/erasures", subject=HER).status_code == 202
    return citing, quoting
