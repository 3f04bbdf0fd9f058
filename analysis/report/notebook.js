// Draws one hand, table or board in a notebook's frame. notebook.py makes the data.
(() => {
  "use strict";

  const data = JSON.parse(document.getElementById("replays").textContent);
  const line = (text) => Cards.html("p", "key", ...Cards.coloured(text));
  const DRAW = {
    viewer: () => Viewer.show(0, 0),
    hand: () => document.body.append(Cards.hand(data.hand, data)),
    table: () => document.body.append(Cards.table(data.table), ...data.lines.map(line)),
  };
  DRAW[document.body.dataset.kind]();
})();
