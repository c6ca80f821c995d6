// Behaviour shared by all pages, declared in markup because the CSP allows no inline script:
//   data-key="n"      the key that clicks (or, for a field, focuses) the element
//   data-open="ID"    opens that <dialog>; data-close closes the one around it
//   data-confirm="…"  on a form: ask first; data-download: its answer is a file, so the page stays
//   data-copy="ID"    copies that element's text; data-print, data-back, data-dismiss, data-toggle
"use strict";

(() => {
  const TOAST_MS = 6000;
  const byId = (id) => document.getElementById(id);
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  document.cookie = `memdocket_zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; samesite=lax`;
  const { tenant } = document.body.dataset;
  if (tenant) document.cookie = `memdocket_tenant=${tenant}; path=/; samesite=lax`;

  // Messages

  function toast(text, tone) {
    const element = Object.assign(document.createElement("div"), { className: `toast ${tone}`, textContent: text });
    byId("toasts").append(element);
    setTimeout(() => element.remove(), TOAST_MS);
  }

  function showBanner(id, shown) {
    if (byId(id)) byId(id).hidden = !shown;
  }

  htmx.onLoad(() => {
    for (const each of document.querySelectorAll(".toast.success, .toast.info")) setTimeout(() => each.remove(), TOAST_MS);
    const toasts = [...byId("toasts").children];
    toasts.filter((each, i) => each.textContent === toasts[i + 1]?.textContent).forEach((each) => each.remove());
  });

  // Requests

  // Read afresh each time: signing in again in another tab replaces the token.
  const cookie = (name) => document.cookie.match(`(?:^|; )${name}=([^;]+)`)?.[1];
  const csrfToken = () => cookie("__Host-csrftoken") ?? cookie("csrftoken");

  document.addEventListener("htmx:configRequest", ({ detail }) => {
    detail.headers["X-Tenant"] = document.body.dataset.tenant;
    if (detail.verb === "get") {
      for (const [name, value] of [...detail.formData]) if (value === "") detail.formData.delete(name);
    } else if (csrfToken()) {
      detail.headers["X-CSRFToken"] = csrfToken();
      detail.formData.delete("csrfmiddlewaretoken");
    }
  });

  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const { status } = detail.xhr;
    showBanner("offline", status >= 502 && !detail.xhr.getResponseHeader("HX-Retarget"));
    showBanner("signed-out", status === 401);
    if (status < 400 || status === 401) return;
    // The console's own refusals come as fragments. Anything else would replace the reader's work.
    if (detail.xhr.getResponseHeader("HX-Retarget") || status === 409 || status === 422) detail.shouldSwap = true;
    else if (status < 502) toast(`The server answered with an error (${status}). Reload to see where things stand.`, "error");
  });

  for (const failure of ["htmx:sendError", "htmx:timeout"]) {
    document.addEventListener(failure, () => showBanner("offline", true));
  }
  addEventListener("offline", () => showBanner("offline", true));
  addEventListener("online", () => htmx.trigger(document.body, "recount"));

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (form.getAttribute("method") === "post" && !form.elements.shown_tenant) {
      const value = document.body.dataset.tenant;
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "shown_tenant", value }));
    }
  }, true);

  // A second submission would throw away the first's answer, which may hold a secret that is shown once.
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || !form.matches("[method=post]:not([data-download])")) return;
    if (form.classList.contains("sent")) event.preventDefault();
    form.classList.add("sent");
  });
  addEventListener("pageshow", () => document.querySelector("form.sent")?.classList.remove("sent"));

  // Clicks

  const CLICKS = {
    open: (element) => byId(element.dataset.open).showModal(),
    close: (element) => element.closest("dialog").close(),
    dismiss: (element) => element.closest(".toast").remove(),
    back: () => history.back(),
    print: () => print(),
    toggle: (element) => element.setAttribute("aria-expanded", element.getAttribute("aria-expanded") !== "true"),
    copy: async (element) => {
      const source = byId(element.dataset.copy);
      getSelection().selectAllChildren(source);
      try {
        await navigator.clipboard.writeText(source.textContent.trim());
        toast("Copied.", "success");
      } catch {
        toast("The browser does not allow copying here. The text is selected.", "info");
      }
    },
  };

  // The answer to a click can come before the second half of a double click, which would then
  // press the same button on a page that nobody has read.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
  }, true);

  document.addEventListener("click", ({ target }) => {
    for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
    for (const [name, act] of Object.entries(CLICKS)) {
      const element = target.closest(`[data-${name}]`);
      if (element) act(element);
    }
  });

  // Keys

  const isTyping = (element) =>
    element.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=submit])");

  document.addEventListener("keydown", (event) => {
    const dialog = document.querySelector("dialog[open]");
    if (event.isComposing) return;
    if (event.key === "Escape") {
      for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = false;
      if (!dialog && isTyping(event.target)) event.target.blur();
    } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      const button = event.target.form?.querySelector("[data-default]");
      if (button && button.closest("dialog") === dialog) button.click();
    } else if (!event.ctrlKey && !event.metaKey && !event.altKey && !isTyping(event.target)) {
      const element = (dialog ?? document).querySelector(`[data-key="${CSS.escape(event.key)}"]`);
      if (!element || element.matches(":disabled") || element.closest("dialog") !== dialog) return;
      event.preventDefault();
      // A key held down must not decide one review after another.
      if (event.repeat) return;
      if (isTyping(element)) element.focus();
      else element.click();
    }
  });
})();
