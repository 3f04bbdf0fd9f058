// Keys only move the focus among the legal actions. Enter then takes one, as on any button.

import { byId } from "./parts.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
const TYPING_MS = 1200;

let [typed, typedAt, usesKeys] = ["", 0, false];

const actions = () => [...document.querySelectorAll("[data-action]")];

/** Drawing replaces the buttons, so someone playing by keyboard needs the focus put back. */
export function restoreFocus({ hint }) {
  typed = "";
  if (!usesKeys || document.querySelector("dialog[open]")) return;
  const focused = document.activeElement;
  const hinted = actions().find((button) => button.dataset.action === hint);
  const isLost = focused === document.body || focused.disabled || focused.hidden;
  (hinted ?? (isLost ? actions()[0] ?? byId("next") : null))?.focus();
}

/** "S10" and "SauspielG" count, and so do a card's rank and its rank before its suit. */
function spellings({ dataset: { action, card } }) {
  const texts = card ? [card, card[1] + card[0]] : [action.toUpperCase().replaceAll(" ", "")];
  return card ? [...texts, ...texts.map((text) => text.replace("T", "10"))] : texts;
}

const starting = (text) =>
  actions().find((button) => spellings(button).some((each) => each.startsWith(text)));

addEventListener("pointerdown", () => (usesKeys = false));

addEventListener("keydown", (event) => {
  const { key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]") || event.target.matches("select")) return;
  usesKeys = true;
  const all = actions();
  const at = all.indexOf(document.activeElement);
  if (event.repeat && !STEPS[key] && key !== "Tab") {
    // A key held down must not play card after card.
  } else if (key === "?") byId("hint").click();
  else if (key.toUpperCase() === "Z") byId("undo").click();
  else if (STEPS[key] && all.length) {
    all.at(at < 0 ? Math.min(STEPS[key], 0) : (at + STEPS[key]) % all.length).focus();
  } else if (/^[a-z0-9]$/i.test(key)) {
    const longer = (event.timeStamp - typedAt < TYPING_MS ? typed : "") + key.toUpperCase();
    [typed, typedAt] = [longer, event.timeStamp];
    // With nothing that fits, Enter must not take whatever had the focus before.
    if (starting(typed)) starting(typed).focus();
    else document.activeElement.blur();
  } else return;
  event.preventDefault();
});
