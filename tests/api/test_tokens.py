"""Making and narrowing tokens: their bounds, their end, and what is kept of them."""

import threading
from datetime import datetime, timedelta

import pytest
from django.core.management import CommandError, call_command

from governance import clock
from governance.actions import maintenance, sources, users
from governance.actions.change import changing
from governance.errors import Conflict
from governance.models import Event, Token
from governance.queries import actors
from tests.api.test_isolation import narrowed
from tests.support.api import Api


def later(**span):
    return clock.at(clock.now() + timedelta(**span))


def status(*clients):
    return [each.get("/me").status_code for each in clients]


def make(admin, **fields):
    made = admin.post("/tokens", **{"source": "bot"} | fields)
    assert made.status_code == 201, made.text
    return made.json()["id"], Api(made.json()["token"])


def listed(admin, uid):
    return next(each for each in admin.items("/tokens") if each["id"] == uid)


def test_an_admin_makes_one_with_bounds_and_a_label(admin, crm):
    uid, bot = make(admin, scope="Café 7", ttl_seconds=60, label="Kiosk", groups=["shop"])
    assert (
        bot.write("tea", audience="group:shop")["memory"]["scope"]
        == bot.get("/me").json()["scope"]
        == "Café 7"
    )
    shown = listed(admin, uid)
    assert [shown[name] for name in ("label", "scope", "state", "token")] == ["Kiosk", "Café 7", "live", None]
    with later(seconds=61):
        assert (status(bot), listed(admin, uid)["state"]) == ([401], "expired")
    assert crm.post("/tokens", source="bot").status_code == 403


@pytest.mark.parametrize(
    "bad",
    [{"scope": ""}, {"ttl_seconds": 0}, {"ttl_seconds": 1e30}, {"label": "x" * 513}, {"source": "a b"},
     {"role": "root"}, {"role": "admin", "scope": "acme"}],
)  # fmt: skip
def test_bad_terms_make_nothing(admin, bad):
    reply = admin.post("/tokens", **{"source": "bot"} | bad)
    assert (reply.status_code, reply.json()["detail"].partition(":")[0] in bad) == (422, True)
    assert len(admin.items("/tokens")) == 1


def test_rotation_keeps_the_bounds(admin):
    uid, _ = make(admin, scope="acme", ttl_seconds=600, label="Kiosk")
    with later(seconds=500):
        new = admin.post(f"/tokens/{uid}/rotate").json()
    lifetime = datetime.fromisoformat(new["expires_at"]) - datetime.fromisoformat(new["created_at"])
    assert (new["scope"], new["label"], lifetime.total_seconds()) == ("acme", "Kiosk", 600)


@pytest.mark.parametrize("end", ["revoke", "rotate", "expire", "suspend"])
def test_a_narrowed_token_dies_with_its_parent(world, admin, end):
    uid, parent = make(admin, ttl_seconds=60)
    child = narrowed(parent, ttl_seconds=3600)
    grandchild = narrowed(child, ttl_seconds=3600)
    assert status(child, grandchild) == [200, 200]
    if end == "suspend":
        sources.suspend("bot", actor=world.operator)
    elif end != "expire":
        admin.post(f"/tokens/{uid}/{end}").raise_for_status()
    with later(seconds=61 if end == "expire" else 0):
        assert status(child, grandchild) == [403 if end == "suspend" else 401] * 2


def test_narrowing_again_gains_neither_scope_nor_time(chat):
    child = narrowed(chat, ttl_seconds=60)
    assert child.post("/tokens/narrow", scope="birch").status_code == 403
    again = Api(child.post("/tokens/narrow", ttl_seconds=3600).json()["token"])
    with later(seconds=61):
        assert status(chat, child, again) == [200, 401, 401]
    assert chat.post("/tokens/narrow").json()["detail"] == "scope: is needed"


def test_a_narrowed_token_cannot_be_altered_or_moved(chat, admin):
    token = narrowed(chat, scope="Noor Sato " * 50).token
    sealed, parent = token.split(".")
    altered = [sealed[:at] + "AB"[sealed[at] == "A"] + sealed[at + 1 :] for at in (4, 30, len(sealed) - 1)]
    others = [f"{each}.{parent}" for each in (*altered, sealed[:-4], "mdk_A")]
    others += [f"{sealed}.{admin.actor.token.uid}", sealed]
    assert status(Api(token), *map(Api, others)) == [200] + [401] * 7


def test_narrowing_and_last_use_wait_for_no_writer_and_leave_no_event(world, admin):
    uid, bot = make(admin)
    assert listed(admin, uid)["last_used_at"] is None
    events, answers = Event.objects.filter(tenant=world.tenant), []
    before = events.count()
    reader = threading.Thread(target=lambda: answers.extend(status(narrowed(bot))))
    with changing(actor=world.operator):
        reader.start()
        reader.join(20)
        assert answers == [200]
    assert events.count() == before
    assert clock.now() - datetime.fromisoformat(listed(admin, uid)["last_used_at"]) < timedelta(minutes=2)


def test_last_use_is_kept_without_a_rate_limit_too(crm, admin):
    with later(days=2):
        crm.get("/me")
        minute = clock.now().replace(second=0, microsecond=0)
    assert datetime.fromisoformat(listed(admin, crm.actor.token.uid)["last_used_at"]) == minute


def test_narrowed_tokens_share_their_parents_rate(world):
    world.set_policy(rate_limit=3)
    with clock.at(clock.now()):
        parent = world.client("eager", burst_limit=None)
        assert status(*[narrowed(parent), narrowed(parent)]) == [200, 429]


def test_a_recorded_expiry_outlasts_any_clock(world, admin):
    uid, bot = make(admin, ttl_seconds=60)
    with later(seconds=61):
        maintenance.record_expiries(actor=actors.system(world.tenant))
    assert (status(bot), listed(admin, uid)["state"]) == ([401], "expired")


def test_a_narrowed_token_from_the_future_is_refused(chat):
    child = narrowed(chat)
    with later(hours=-1):
        assert status(chat, child) == [200, 401]


def test_erasing_a_scope_ends_its_tokens_and_takes_their_text(admin):
    uid, bot = make(admin, scope="acme", label="Noor Sato's phone")
    child, (_, other) = narrowed(bot), make(admin, scope="birch")
    bot.admit("tea")
    admin.post("/erasures", whole_scope=True, scope="acme").raise_for_status()
    assert status(bot, child, other) == [401, 401, 200]
    assert [listed(admin, uid)[name] for name in ("scope", "label", "state")] == [None, None, "revoked"]
    assert admin.post(f"/tokens/{uid}/rotate").json()["code"] == "scope_erased"
    assert admin.post("/tokens", source="bot", scope="acme").json()["code"] == "previously_erased"


def test_a_label_goes_with_the_person_that_it_names(admin, crm):
    crm.admit("Noor Sato rows.")
    uid, bot = make(admin, label="For Noor Sato")
    admin.post("/erasures", subject="Noor Sato").raise_for_status()
    assert (listed(admin, uid)["label"], status(bot)) == (None, [200])


def test_a_console_users_name_is_not_an_agents(world, admin):
    name = world.user("reviewer").username
    assert {admin.post("/tokens", source=name, role=role).json()["code"] for role in ("agent", "admin")} == {
        "users_name"
    }
    assert world.client(name, "reviewer").get("/me").status_code == 200  # their own, from the operator


def test_nor_is_an_agents_name_a_new_users(world):
    world.client(name := f"bot-{world.name}")
    with pytest.raises(Conflict, match="agent's source"):
        users.grant(name, "reviewer", actor=world.operator)


def test_the_command(world, capsys):
    def run(*arguments):
        call_command("token", *arguments, "--tenant", world.name)
        return capsys.readouterr().out.strip()

    me = Api(run("create", "bot", "--scope", "acme", "--expires", "30d", "--label", "a\tb")).get("/me").json()
    assert (me["scope"], (datetime.fromisoformat(me["expires_at"]) - clock.now()).days) == ("acme", 29)
    assert run("list").split("\t")[4:8] == ["live", "", "a\\tb", "acme"]
    for bad, cause in [(["--expires", "30"], "such as 30d"), (["--scope", ""], "blank")]:
        with pytest.raises(Exception, match=cause):
            run("create", "bot", *bad)


@pytest.mark.parametrize(
    ("edit", "named"),
    [({"scope_note": None}, "scope"), ({"expires_at": None}, "end"), ({"clock_lost": 9}, "end"),
     ({"label_note": None}, "label")],
)  # fmt: skip
def test_verify_notices_loosened_bounds(world, admin, edit, named):
    uid, _ = make(admin, scope="acme", ttl_seconds=60, label="Kiosk")
    call_command("verify", "--tenant", world.name, "--deep")
    row = Token.objects.filter(uid=uid)
    kept = row.values(*edit).get()
    row.update(**edit)
    with pytest.raises(CommandError, match=f"in its {named}"):
        call_command("verify", "--tenant", world.name)
    row.update(**kept)
