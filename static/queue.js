// The queue's pages: moving through the list, selecting rows, and keeping focus across swaps.
"use strict";

(() => {
  const rows = () => [...document.querySelectorAll(".queue-link")];

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (key === "Enter" && target.matches(".decision > input")) return target.blur();
    if (target.matches("textarea, select, input:not([type=checkbox])") || document.querySelector("dialog[open]")) return;
    const row = target.closest(".queue > li");
    if (key === "j" || key === "k") {
      const at = rows().indexOf(row?.querySelector(".queue-link"));
      rows()[at < 0 ? 0 : at + (key === "j" ? 1 : -1)]?.focus();
    } else if (key === " " && target.matches(".queue-link")) {
      event.preventDefault();
      row.querySelector("[type=checkbox]")?.click();
    } else if (row && !event.repeat) {
      row.querySelector(`[data-row-key="${CSS.escape(key)}"]`)?.click();
    }
  });

  // Ticks last through pages, filters and reloads, until they are decided or cleared.
  const TICKS = `ticked ${document.body.dataset.tenant}`;
  const ticked = () => new Set(sessionStorage.getItem(TICKS)?.match(/\w+/g));

  function tick(change = () => {}) {
    const uids = ticked(), label = document.getElementById("selected");
    change(uids);
    sessionStorage.setItem(TICKS, [...uids].join(" "));
    if (!label) return;
    for (const box of document.querySelectorAll(".queue [name=review]")) box.checked = uids.has(box.value);
    label.textContent = uids.size ? `Decide ${uids.size} selected…` : label.dataset.none;
    document.getElementById("ticked").value = [...uids].join(" ");
    document.getElementById("untick").hidden = !uids.size;
  }

  document.addEventListener("change", ({ target }) => {
    if (target.matches(".queue [name=review]")) tick((uids) => uids[target.checked ? "add" : "delete"](target.value));
  });
  document.addEventListener("click", ({ target }) => target.id === "untick" && tick((uids) => uids.clear()));
  document.addEventListener("htmx:beforeOnLoad", ({ detail: { elt, xhr } }) => {
    if (elt.matches("[data-ends-selection]") && xhr.status < 400) tick((uids) => uids.clear());
  });
  htmx.onLoad(() => tick((uids) => uids.delete(document.querySelector("[data-decided]")?.dataset.decided)));

  // A poll that brings no news must not disturb focus, or be read out again.
  const lastAnswer = new WeakMap();
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target.id !== "watch" || detail.xhr.status !== 200) return;
    const news = new DOMParser().parseFromString(detail.serverResponse, "text/html").body.textContent.trim();
    if (!detail.target.isConnected || lastAnswer.get(detail.target) === news) detail.shouldSwap = false;
    lastAnswer.set(detail.target, news);
  });

  document.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target.id === "watch") {
      const choices = document.getElementById("choices");
      if (choices) choices.disabled = Boolean(target.querySelector("[data-claimed]"));
    } else if (target.id === "work") {
      target.querySelector("h1").focus({ preventScroll: true });
      target.querySelector("dialog[data-modal]")?.showModal();
    }
  });
})();
