"""One admin cannot be two."""

from datetime import timedelta

import pytest

from governance import clock
from governance.actions import erase, policy, second_admin, tokens, users
from governance.errors import Forbidden
from governance.queries import actors
from governance.queries.closure import Target


def person(user):
    [actor] = actors.for_user(user)
    return actor


def token_by(maker, source="helper"):
    return actors.for_token(tokens.create(source, "admin", actor=maker)[1])


def account_by(maker, role="admin"):
    name = f"guest-{maker.tenant.name}"
    users.grant(name, role, actor=maker)
    return person(users.grant(name, "admin", actor=maker)[0])


def rotated_by(maker, world):
    return actors.for_token(tokens.rotate(world.client("ops", "admin").actor.token.uid, actor=maker)[1])


STAND_INS = {
    "their token": lambda ann, world: token_by(ann),
    "their token's token": lambda ann, world: token_by(token_by(ann), "deputy"),
    "a token that they rotated": rotated_by,
    "an account that they added": lambda ann, world: account_by(ann),
    "one added as a reviewer": lambda ann, world: account_by(ann, "reviewer"),
    "that account's token": lambda ann, world: token_by(account_by(ann)),
}


@pytest.fixture
def ann(world, crm):
    crm.admit("Orla Finch keeps bees.")
    world.set_policy(second_admin=True)
    return person(world.user("admin"))


def is_on(world):
    return world.operator.policy.settings.second_admin


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("stand_in", STAND_INS)
def test_what_an_admin_made_is_no_second_admin(world, ann, stand_in, first):
    pair = [ann, STAND_INS[stand_in](ann, world)]
    request = erase.erase(Target(subject="Orla Finch"), actor=pair[first]).erasure.uid
    with pytest.raises(Forbidden, match="second admin"):
        erase.approve(request, actor=pair[1 - first])
    assert erase.approve(request, actor=token_by(person(world.user("admin")), "theirs")).certificate


def test_two_tokens_of_one_maker_are_one_admin(ann):
    request = erase.erase(Target(subject="Orla Finch"), actor=token_by(ann)).erasure.uid
    with pytest.raises(Forbidden):
        erase.approve(request, actor=token_by(ann, "deputy"))


def test_the_operator_makes_an_account_its_own(ann):
    guest = account_by(ann)
    request = erase.erase(Target(subject="Orla Finch"), actor=ann).erasure.uid
    users.set_password(actors.user_named(guest.name), "known only to its owner", actor_name="cli:test")
    assert erase.approve(request, actor=guest).certificate


@pytest.mark.parametrize("off", [False, None])
def test_switching_it_off_takes_the_second_admin(world, ann, off):
    for actor in (ann, ann, token_by(ann)):
        with pytest.raises(second_admin.Waiting):
            policy.set_policy({"second_admin": off, "trust_gap": 0.5}, actor=actor)
    assert (is_on(world), world.operator.policy.settings.trust_gap) == (True, 0.5)
    bo = person(world.user("admin"))
    policy.set_policy({"second_admin": off}, actor=bo)
    assert not is_on(world)

    policy.set_policy({"second_admin": True}, actor=ann)
    with pytest.raises(second_admin.Waiting):  # the earlier wish is spent
        policy.set_policy({"second_admin": off}, actor=bo)
    with clock.at(clock.now() + timedelta(days=8)), pytest.raises(second_admin.Waiting):
        policy.set_policy({"second_admin": off}, actor=ann)
    world.set_policy(second_admin=off)
    assert not is_on(world)
