import pytest

from governance.actions import erase
from governance.actions.erase import confirming, two_admins
from governance.errors import Conflict, Forbidden
from governance.queries import closure, erasure_previews, erasures
from governance.queries.closure import Target

HER = Target(subject="Ada Quill")


@pytest.fixture
def hers(crm):
    return crm.admit("Ada Quill keeps bees.", subjects=["Ada Quill"])


@pytest.fixture
def maybe(crm):
    return crm.admit("The shop lent Quill a ladder.", subjects=["The shop"])


def confirm(target, ticks, reason, *, actor, request=None):
    seen = erasure_previews.fingerprint(closure.preview(target, actor=actor, request=request))
    return confirming.confirm(target, seen, ticks, reason, actor=actor, request=request)


def turn(target, request, actor):
    request = request and erasures.find(request.uid, actor=actor)
    return two_admins.turn(closure.preview(target, actor=actor, request=request), request, actor=actor)


def test_ticks_that_were_not_previewed_erase_nothing(crm, admin, hers, maybe):
    ticked = confirming.with_ticks(HER, [maybe])
    for previewed, ticks in [(HER, [maybe]), (ticked, [])]:
        with pytest.raises(Conflict, match="Preview it again"):
            confirm(previewed, ticks, "", actor=admin.actor)
    assert (crm.status(hers), crm.status(maybe)) == ("active", "active")
    confirm(ticked, [maybe], "", actor=admin.actor)
    assert (crm.status(hers), crm.status(maybe)) == ("erased", "erased")


def test_confirming_a_request_fulfils_it_with_the_reason_given(crm, admin, hers):
    request = erase.request(HER, actor=crm.actor)
    confirm(HER, [], "Ticket 12", actor=admin.actor, request=request)
    done = erasures.find_certified(request.uid, actor=admin.actor)
    assert erasures.reason_of(done) == "Ticket 12"


def test_only_an_admin_confirms(reviewer, hers):
    with pytest.raises(Forbidden):
        confirming.confirm(HER, "0" * 32, [], "", actor=reviewer.actor)


def test_a_candidate_narrows_a_name_to_one_person(crm, admin):
    ids = {scope: crm.admit("Ada Quill likes tea.", scope=scope) for scope in ("north", "south")}
    with pytest.raises(Conflict) as ambiguous:
        closure.preview(HER, actor=admin.actor)
    [south] = [each for each in ambiguous.value.details["candidates"] if each["scope"] == "south"]
    confirm(confirming.narrowed(HER, south), [], "", actor=admin.actor)
    assert [crm.status(uid, scope=scope) for scope, uid in ids.items()] == ["active", "erased"]


def test_each_admin_is_told_whether_their_confirmation_erases(world, admin, hers, maybe):
    assert turn(HER, None, admin.actor) == "erases"
    world.set_policy(second_admin=True)
    first, second, request = admin.actor, world.client("ops2", "admin").actor, None
    wider = confirming.with_ticks(HER, [maybe])  # which the first admin has not agreed to
    for actor, target, signs in [(first, HER, True), (second, wider, True), (first, wider, False)]:
        assert turn(target, request, actor) == ("signs" if signs else "erases")
        result = confirm(target, target.include, "", actor=actor, request=request)
        assert (result.certificate is None) == signs
        request = result.erasure
