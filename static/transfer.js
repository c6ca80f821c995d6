// The import form. A browser reports a file that it cannot send as a failed connection, so the cause is found here.
"use strict";

(() => {
  const form = document.getElementById("import");
  if (!form) return;
  const input = form.elements.file, report = document.getElementById("import-report");

  function refuse(textContent) {
    report.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent }));
    input.value = ""; // or choosing the same file again would be no change
  }

  // A preview belongs to the file and the options that it was made with.
  form.addEventListener("change", () => report.replaceChildren());

  form.addEventListener("htmx:confirm", (event) => {
    if (!(input.files[0]?.size > input.dataset.limit)) return;
    event.preventDefault();
    refuse(input.dataset.tooLarge);
  });

  form.addEventListener("htmx:beforeSwap", (event) => {
    if (event.detail.xhr.status !== 413) return;
    event.stopPropagation();
    refuse("The file is larger than a proxy in front of Memdocket allows. Use `memdocket import`.");
  });

  form.addEventListener("htmx:sendError", async (event) => {
    event.stopPropagation();
    try {
      await input.files[0].arrayBuffer();
      htmx.trigger(document.body, "htmx:sendError");
    } catch {
      refuse("The file was changed or moved after you chose it. Choose it again.");
    }
  });

  // So that a file which was mended can be chosen again under its old name.
  input.addEventListener("click", () => {
    input.value = "";
    report.replaceChildren();
  });
})();
