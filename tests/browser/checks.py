"""What every page is held to."""

from axe_playwright_python.sync_playwright import Axe


def serious_findings(page):
    """axe-core's serious and critical findings, as (rule, markup)."""
    return [
        (violation["id"], node["html"][:200])
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
