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
    }
  });

  document.addEventListener("change", () => {
    const label = document.getElementById("selected");
    const count = document.querySelectorAll(".queue :checked").length;
    if (label) label.textContent = count ? `Decide ${count} selected…` : label.dataset.none;
  });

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
