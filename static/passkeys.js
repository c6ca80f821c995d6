// A form with data-passkey="create" or "get" asks the browser for a passkey, and posts its answer.
"use strict";

for (const form of document.querySelectorAll("form[data-passkey]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const options = JSON.parse(document.getElementById("passkey-options").textContent);
    const failure = form.querySelector("[data-failure]");
    failure.hidden = true;
    try {
      const credential = await (form.dataset.passkey === "create"
        ? navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) })
        : navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) }));
      form.elements.passkey.value = JSON.stringify(credential);
      form.submit();
    } catch (error) {
      const causes = {
        InvalidStateError: "This passkey is on your account already.",
        NotAllowedError: "No passkey was given. Try again.",
      };
      failure.textContent = causes[error.name] ?? `This browser could not use a passkey (${error.name}).`;
      failure.hidden = false;
    }
  });
}
