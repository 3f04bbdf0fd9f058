// Keys only move the focus among the legal actions. Enter then takes one, as on any button.

import { byId } from "./parts.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
const TYPING_MS = 2000;

let [typed, typedAt, usesKeys] = ["", 0, false];

const actions = () => [...document.querySelectorAll("[data-action]")];

const isAdrift = (focused) => focused === document.body || focused.disabled || focused.hidden;

/** Drawing replaces the buttons, so someone playing by keyboard needs the focus put back. */
export function restoreFocus({ hint }) {
  typed = "";
  if (!usesKeys || document.querySelector("dialog[open]")) return;
  const focused = document.activeElement;
  const hinted = actions().find((button) => button.dataset.action === hint);
  (hinted ?? (isAdrift(focused) ? actions()[0] ?? byId("next") : null))?.focus();
}

/** "S10", "Solo H" and "Solo Herz" count, and so do a card's rank and its rank before its suit. */
function spellings({ ariaLabel, dataset: { action, card } }) {
  if (!card) return [action, ariaLabel].map((text) => text.toUpperCase().replaceAll(" ", ""));
  return [card, card[1] + card[0]].flatMap((text) => [text, text.replace("T", "10")]);
}

/** A whole spelling comes before one that only starts so. */
const starting = (text) =>
  actions().find((button) => spellings(button).includes(text)) ??
  actions().find((button) => spellings(button).some((each) => each.startsWith(text)));

function select(text, time) {
  [typed, typedAt] = [text, time];
  // With nothing that fits, Enter must not take whatever had the focus before.
  if (typed && starting(typed)) starting(typed).focus();
  else document.activeElement.blur();
}

// Some browsers press a button when the space bar is let go.
addEventListener("keyup", (event) => {
  if (event.key === " " && event.target.dataset.action) event.preventDefault();
});

addEventListener("pointerdown", () => (usesKeys = false));

addEventListener("keydown", (event) => {
  const { key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]") || event.target.matches("select")) return;
  usesKeys = true;
  const all = actions();
  const at = all.indexOf(document.activeElement);
  const letter = key.toUpperCase();
  const isTyping = typed && (event.timeStamp - typedAt < TYPING_MS || starting(typed + letter));
  if (event.repeat && !STEPS[key] && key !== "Tab") {
    // A key held down must not play card after card.
  } else if (key === "Enter" && !byId("next").hidden && isAdrift(event.target)) byId("next").click();
  else if (key === "?") byId("hint").click();
  else if (letter === "Z" && !isTyping) byId("undo").click();
  else if (key === " " && (typed || at >= 0)) typedAt = event.timeStamp;
  else if (key === "Backspace" || key === "Escape") {
    select(key === "Escape" ? "" : typed.slice(0, -1), event.timeStamp);
  } else if (STEPS[key] && all.length) {
    typed = "";
    all.at(at < 0 ? Math.min(STEPS[key], 0) : (at + STEPS[key]) % all.length).focus();
  } else if (/^[a-z0-9]$/i.test(key)) select((isTyping ? typed : "") + letter, event.timeStamp);
  else return;
  event.preventDefault();
});
