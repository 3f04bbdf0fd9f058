// Shows the chosen board in the report's viewer.
(() => {
  "use strict";

  const buttons = [...document.querySelectorAll("[data-place]")];
  function show(chosen) {
    for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
    Viewer.show(0, chosen.dataset.place);
  }
  for (const button of buttons) {
    button.addEventListener("click", () => {
      show(button);
      Viewer.reveal();
    });
  }
  show(buttons[0]);
})();
