// Each function fills in a dialog's form, and returns what reads a request from it.

import { SEATS, byId, fill, grid, inWords, make, moveInWords } from "./parts.js";

const SEAT_CHOICES = Object.entries(Cards.SEATS);
const KEEP = "";

export const skip = () => () => ({ do: "deal" });

export function assign({ level, strain, doubling, declarer }, state) {
  fill(level, [..."1234567"].map((digit) => [digit, digit]), "3");
  const strains = { C: "Clubs", D: "Diamonds", H: "Hearts", S: "Spades", NT: "Notrump" };
  fill(strain, Object.entries(strains), "NT");
  fill(doubling, [["", "Undoubled"], ["X", "Doubled"], ["XX", "Redoubled"]]);
  fill(declarer, SEAT_CHOICES, state.you);
  return () => ({
    do: "assign",
    contract: level.value + strain.value + doubling.value,
    declarer: declarer.value,
  });
}

export function question({ move, comment }, _, { table: state, moves, latest }) {
  const choices = moves.map((number) => [number, `${number}. ${moveInWords(state, state.moves[number - 1])}`]);
  fill(move, choices.reverse(), latest || moves.at(-1));
  comment.value = "";
  const { version } = state; // The moves' numbers belong to this state, and to no later one.
  return () => ({ do: "question", version, move: Number(move.value), comment: comment.value });
}

export function sit({ game, seat, seed, board }, state, menu) {
  let robots, rules;
  fill(game, Object.keys(menu).map((name) => [name, inWords(name)]), state.game);
  fill(seat, SEAT_CHOICES, state.you);
  game.onchange = () => {
    const offer = menu[game.value];
    robots = SEATS.map((each, at) => robotSelects(offer, at, state));
    rules = offer.rules.map(ruleInput);
    const choices = SEAT_CHOICES.slice(0, offer.size ?? 4);
    fill(seat, choices, choices.some(([each]) => each === seat.value) ? seat.value : "N");
    byId("rules").replaceChildren(
      ...rules.map((input) => make("label", { title: input.title }, inWords(input.dataset.rule), input)));
    seat.onchange();
  };
  seat.onchange = () => {
    const title = (each) => Cards.SEATS[each] + (each === seat.value ? " (hints)" : "");
    const rows = SEATS.slice(0, seat.length).map((each, at) => [title(each), ...robots[at]]);
    byId("robots").replaceChildren(grid(["Seat", "Bids", "Plays"], rows));
  };
  game.onchange();
  const setting = (input) => (input.type === "checkbox" ? input.checked : input.value);
  return () => ({
    do: "sit",
    game: game.value,
    seat: seat.value,
    seed: seed.value,
    board: Number(board.value),
    robots: robots.map(([bids, plays]) => (bids.value === KEEP ? null : [bids.value, plays.value])),
    rules: Object.fromEntries(rules.map((input) => [input.dataset.rule, setting(input)])),
  });
}

/** A robot from the command line that is not registered can only stay, whole, where it sits. */
function robotSelects(offer, at, state) {
  const [seat, names] = [SEATS[at], offer.seats[at]];
  const kept = names ? [] : [[KEEP, seat === state.you ? state.adviser : state.seats[seat].name]];
  const selects = ["bids", "plays"].map((job, part) => {
    const able = offer.robots.filter((robot) => robot[job]).map(({ name }) => [name, name]);
    const select = make("select", { ariaLabel: `${Cards.SEATS[seat]} ${job}` });
    return fill(select, [...kept, ...able], names?.[part]);
  });
  const descriptions = new Map(offer.robots.map(({ name, description }) => [name, description]));
  selects.forEach((select, part) => {
    for (const option of select.options) option.title = descriptions.get(option.value) ?? "";
    const other = selects[1 - part];
    select.onchange = () => {
      if (select.value === KEEP || other.value === KEEP) other.value = select.value;
      if (other.selectedIndex < 0) other.selectedIndex = kept.length;
    };
  });
  return selects;
}

function ruleInput({ name, value, meaning, words, min, max }) {
  let input;
  if (words) input = fill(make("select", {}), words.map((word) => [word, inWords(word)]), value);
  else if (min === undefined) input = make("input", { type: "checkbox", checked: value });
  else input = make("input", { type: "number", min, max, value, required: true });
  input.dataset.rule = name;
  input.title = meaning;
  return input;
}
