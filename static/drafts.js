// Keeps what is typed into a form until the server has taken it, through reloads, links, Back and an
// expired sign-in. It covers fields named "reason" or "text", and any with data-draft="NAME".
// Drafts stay in this tab's sessionStorage and never reach the server. Signing out ends them in every tab.
//   data-unsent   is shown if a field in it has a draft; data-discard inside it drops those
"use strict";

(() => {
  const FIELDS = "form[method=post] :is(textarea, input:not([type])):is([name=reason], [name=text]), " +
    "form[method=post] input[type=text]:is([name=reason], [name=text]), [data-draft]";
  const { user, tenant, signOut } = document.body.dataset;
  const DRAFT = "draft ", OWNER = "memdocket_drafts", SENT = "sent";

  const keyOf = (field) => {
    const form = field.form, address = form?.getAttribute("action") ?? form?.getAttribute("hx-post") ?? "";
    return `${DRAFT}${tenant} ${field.dataset.draft ?? `${new URL(address, location).pathname}#${field.name}`}`;
  };
  const keysIn = (root) => [...root.querySelectorAll(FIELDS)].map(keyOf);
  const drop = (keys) => keys.forEach((key) => sessionStorage.removeItem(key));

  // All tabs share a mark, which a sign-out removes and another user replaces. Drafts under an older one go.
  function checkOwner() {
    if (sessionStorage.getItem(OWNER) !== localStorage.getItem(OWNER)) sessionStorage.clear();
  }

  function own() {
    if (!localStorage.getItem(OWNER)?.startsWith(`${user} `)) localStorage.setItem(OWNER, `${user} ${Math.random()}`);
    checkOwner();
    sessionStorage.setItem(OWNER, localStorage.getItem(OWNER));
  }

  addEventListener("storage", checkOwner);
  if (user) own();
  else checkOwner();

  document.addEventListener("input", ({ target }) => {
    if (!user || !target.matches(FIELDS)) return;
    own();
    if (target.value === target.defaultValue) drop([keyOf(target)]);
    else sessionStorage.setItem(keyOf(target), target.value);
  });

  document.addEventListener("submit", ({ target, defaultPrevented }) => {
    if (target.getAttribute("action") === signOut) {
      localStorage.removeItem(OWNER);
      sessionStorage.clear();
    } else if (!defaultPrevented) {
      sessionStorage.setItem(SENT, JSON.stringify(keysIn(target)));
    }
  });

  // A plain form was taken if the next page is no refusal, no sign-in, and was not reached by going back.
  const [arrival] = performance.getEntriesByType("navigation");
  if (user && arrival.type === "navigate" && !(arrival.responseStatus >= 400)) drop(JSON.parse(sessionStorage.getItem(SENT) ?? "[]"));
  drop([SENT]);

  document.addEventListener("htmx:beforeOnLoad", ({ detail: { elt, xhr, requestConfig } }) => {
    if (requestConfig.verb === "post" && xhr.status < 400) drop(keysIn(elt));
  });

  htmx.onLoad((root) => {
    for (const field of root.querySelectorAll(FIELDS)) {
      const draft = sessionStorage.getItem(keyOf(field));
      if (draft === null) continue;
      if (field.value !== draft) field.value = draft;
      for (let box = field; (box = box.parentElement.closest("[data-unsent]")); ) box.hidden = false;
    }
  });

  document.addEventListener("click", ({ target }) => {
    const box = target.closest("[data-discard]")?.closest("[data-unsent]");
    if (!box) return;
    drop(keysIn(box));
    box.remove();
  });
})();
