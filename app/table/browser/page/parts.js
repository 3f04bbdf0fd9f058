// Small helpers for building the page. Text is only ever added as text.

export const SEATS = Object.keys(Cards.SEATS);

export const byId = (id) => document.getElementById(id);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const inWords = (name) => capital(name.replaceAll("_", " "));
export const signed = (number) => (number > 0 ? `+${number}` : `${number}`.replace("-", "−"));

export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** `choices` are [value, text] pairs. */
export function fill(select, choices, chosen) {
  select.replaceChildren(...choices.map(([value, text]) => make("option", { value }, text)));
  if (chosen !== undefined) select.value = chosen;
  return select;
}

export function grid(heads, rows) {
  const cell = (content) => make("td", {}, content);
  return make("table", {},
    make("thead", {}, make("tr", {}, ...heads.map((head) => make("th", { scope: "col" }, head)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...row.map(cell)))));
}

export function moveInWords({ pack, display }, { seat, phase, action }) {
  const who = Cards.SEATS[seat];
  if (action) return `${who}: ${Cards.name(pack, action)}`;
  return `${who} ${display.phases[phase].does}`;
}
