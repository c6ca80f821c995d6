"""The tenant `demo`: four weeks at an invented bicycle shop, played through the real actions."""

from governance import judges
from governance.actions import tenants
from governance.demo import learning, routine, story
from governance.demo.stage import Stage
from governance.errors import NotFound
from governance.queries import actors, sources

TENANT = "demo"


def fill() -> None:
    """Does nothing to a tenant of that name that is already in use."""
    stage = Stage()
    try:
        tenant = actors.tenant_named(TENANT)
    except NotFound:
        with stage.at_start():
            tenant = tenants.create(TENANT, actor_name="system:demo")
    if sources.listed(actor=actors.system(tenant), limit=1).items:
        return
    stage.tenant = tenant
    story.script(stage)
    routine.script(stage)
    learning.script(stage)
    with judges.paused():
        stage.play()
