"""What every page is held to."""

from axe_playwright_python.sync_playwright import Axe

_AXE = Axe().axe_script
# Only the violations leave the page: the rest of the report is large, and slow to hand over.
_RUN = "options => axe.run({resultTypes: ['violations'], ...options}).then(report => report.violations)"


def serious_findings(page):
    """axe-core's serious and critical findings in both colour schemes, as (scheme, rule, markup)."""
    page.evaluate(_AXE)
    found = []
    # The schemes differ in colours alone, so the other rules run once.
    for scheme, options in (("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        found += [
            (scheme, violation["id"], node["html"][:200])
            for violation in page.evaluate(_RUN, options)
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    return found


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
