// Keeps the token for this tab, and makes a page that answers a form safe to reload or go back to.
(() => {
  "use strict";

  const { page } = document.body.dataset;
  if (page) history.replaceState(null, "", page);
  for (const field of document.querySelectorAll("[name=token][type=password]")) {
    field.value ||= sessionStorage.getItem("token") ?? "";
  }

  addEventListener("submit", ({ target }) => {
    const token = target.elements.token?.value;
    if (token) sessionStorage.setItem("token", token);
  });

  const chooser = document.querySelector("[type=file]");
  chooser?.addEventListener("change", () => {
    const { most, refusal } = chooser.dataset;
    const problem = chooser.files[0]?.size > Number(most) ? refusal : "";
    chooser.setCustomValidity(problem);
    Object.assign(document.getElementById("error"), { textContent: problem, hidden: !problem });
  });
})();
