"""From a reviewer's key to the next review on the screen, in a browser, with a long queue."""

import shutil
import statistics

from playwright.sync_api import sync_playwright

_DECISIONS, _BATCH, _TARGET_MS = 100, 1000, 150
# From the key's own time stamp to the frame after the next review has come.
_TIME_THE_NEXT_KEY = """() => {
  const shown = () => document.querySelector("[data-review]")?.dataset.review, before = shown();
  window.waited = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
    const painted = () => setTimeout(() => done(performance.now() - timeStamp));
    const look = () => (shown() === before ? requestAnimationFrame(look) : painted());
    look();
  }, { once: true }));
}"""


def by_keyboard(folder, serving, row, size=10_000, decisions=_DECISIONS):
    with serving(folder / "queue") as store, sync_playwright() as playwright:
        for start in range(0, size, _BATCH):  # as agents write: no keys, and a scope for each user
            users = range(start, min(start + _BATCH, size))
            store.send(store.agent, [_write("Is allergic to peanuts.", n) for n in users])
            store.send(store.rival, [_write("Is not allergic to peanuts.", n) for n in users], "quarantined")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, loads = browser.new_page(base_url=store.site.url), []
        name, _, value = store.signed_in().headers["Cookie"].partition("=")
        page.context.add_cookies([{"name": name, "value": value, "url": store.site.url}])
        page.goto("/queue/")
        page.on("load", lambda loaded: loads.append(loaded.url))
        _, *waits = [_press(page, key) for key in "g" + ("no" * decisions)[:decisions]]
        assert page.locator("#open-count").inner_text() == f"{size - decisions:,}"
        browser.close()
    median, slow = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    row(
        f"next review after one key, {size:,} open; {decisions} decisions, {len(loads)} page loads",
        f"{median:.0f} ms (95th percentile {slow:.0f} ms)",
        f"target {_TARGET_MS} ms",
        median / _TARGET_MS,
    )


def _write(text, user):
    return {"text": text, "scope": f"user-{user}"}


def _press(page, key):
    page.evaluate(_TIME_THE_NEXT_KEY)
    page.keyboard.press(key)
    return page.evaluate("Promise.race([waited, new Promise((_, fail) => setTimeout(fail, 60000, 'stuck'))])")
