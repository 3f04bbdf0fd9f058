// Shows a state that the server sent.

import { byId, grid, inWords, make, moveInWords, signed } from "./parts.js";

const callsOf = (state) => state.moves.filter((move) => move.action && move.phase !== "play");
const seatsOf = (state) => Object.keys(Cards.SEATS).filter((seat) => seat in state.seats);
const fullName = (seat) => Cards.SEATS[seat];

export function draw(state, earlier, onPick) {
  const { pack, hint, saved, comparison } = state;
  const isOver = !state.phase;
  byId("title").textContent = `${inWords(state.game)}, board ${state.board}`;
  byId("heading").textContent = state.heading;
  byId("table").replaceChildren(table(state, earlier, onPick));
  byId("table").querySelector(".auction")?.scrollTo(0, 1e6);
  byId("prompt").replaceChildren(...Cards.coloured(prompt(state)));
  byId("progress").replaceChildren(...Cards.coloured(state.progress));
  byId("account").replaceChildren(...(state.account.length ? [Cards.account(state.account)] : []));
  byId("calls").replaceChildren(...biddingBox(state, onPick));
  byId("comparison").textContent = comparison
    ? `You scored ${signed(comparison.you)}. In your seat, on the same deal, ` +
      `${state.adviser} scored ${signed(comparison.adviser)}.`
    : isOver ? `${state.adviser} is playing the deal in your seat…` : "";
  byId("news").replaceChildren(
    ...(hint ? [`${state.adviser} suggests `, Cards.label(pack, hint), ". "] : []),
    ...(saved ? ["Saved. Open it with ", make("code", {}, `trickwise study ${saved}`)] : []));
  drawFaults(state, earlier);
  byId("score-title").textContent = state.is_long_game ? "This game" : "Running score";
  byId("score").replaceChildren(...score(state));
  byId("rules-in-force").replaceChildren(...state.rules.flatMap(rule));
  section("auction", callsOf(state).length && auction(state));
  section("tricks", state.tricks.length && tricks(state));

  byId("next").hidden = !isOver;
  byId("next").textContent = state.is_long_game && !state.plays_on ? "New game" : "Next hand";
  byId("assign").hidden = !state.can_assign;
  byId("skip").disabled = isOver;
  byId("hint").disabled = !state.legal.length;
  byId("undo").disabled = !state.can_undo;
  byId("question").disabled = state.moves.length <= state.assigned;
  byId("spoken").textContent = spoken(state);
}

function section(id, content) {
  byId(id).parentElement.hidden = !content;
  byId(id).replaceChildren(content || "");
}

function drawFaults({ faults }, earlier) {
  if (String(faults) === String(earlier?.faults)) return; // An alert is read out at each change.
  const lines = faults.map(([text, times]) => (times > 1 ? `${text} (${times} times)` : text));
  if (lines.length) lines.push("The details are in the terminal.");
  byId("faults").replaceChildren(...lines.map((line) => make("p", {}, line)));
}

function prompt(state) {
  const { phase, turn, you } = state;
  if (!phase) return state.result;
  const words = state.display.phases[phase];
  if (!state.legal.length) return `${Cards.SEATS[turn]} to ${words?.to_do ?? phase}…`;
  if (words) return words.question + (state.detail && `: ${state.detail}`);
  if (phase === "bid") return "Your turn to bid";
  const verb = state.tricks.at(-1)?.winner === null ? "play" : "lead";
  return `Your turn to ${verb}${turn === you ? "" : " from dummy"}`;
}

function spoken(state) {
  const [move, winner] = [state.moves.at(-1), state.tricks.at(-1)?.winner];
  return [
    move && moveInWords(state, move),
    winner && `${Cards.SEATS[winner]} wins the trick`,
    !state.waiting && prompt(state),
  ].filter(Boolean).join(". ");
}

function table(state, earlier, onPick) {
  const seats = Object.fromEntries(seatsOf(state).map((seat) => {
    const call = callsOf(state).findLast((move) => move.seat === seat)?.action;
    return [seat, { ...state.seats[seat], call, note: note(state, seat, call) }];
  }));
  // A finished trick stays on the table until the next lead.
  const trick = state.tricks.at(-1);
  const hasMoved = state.moves.length === earlier?.moves.length + 1;
  const showsAuction = state.display.bidding_box.bids && !trick && state.moves.length;
  return Cards.table({
    pack: state.pack,
    seats,
    trick,
    onPick,
    bottom: state.you,
    turn: state.turn,
    legal: state.legal,
    marked: state.hint,
    fresh: hasMoved && state.moves.at(-1).action,
    centre: showsAuction && make("div", { className: "auction" }, auction(state)),
  });
}

function note(state, seat, call) {
  const won = state.seats[seat].tricks;
  if (state.display.bids_tricks) {
    if (!call || !state.tricks.length) return call && `bid ${call}`;
    return Number(call) ? `${won} of ${call}` : `${call}, ${won} won`;
  }
  const { role } = state.seats[seat];
  return [role, won && `${won} trick${won > 1 ? "s" : ""}`].filter(Boolean).join(", ");
}

function biddingBox({ display, pack, phase, legal, wants_card, hint }, onPick) {
  if (!legal.length || wants_card) return [];
  const button = (call) => {
    const text = suitOf(call) ? [make("small", {}, suitOf(call))] : [];
    const made = make("button", { disabled: !legal.includes(call) },
      Cards.label(pack, call), ...text);
    made.ariaLabel = Cards.name(pack, call);
    made.classList.toggle("marked", call === hint);
    if (!made.disabled) made.dataset.action = call;
    made.addEventListener("click", (event) => onPick(call, event));
    return made;
  };
  const suitOf = (call) => /Eichel|Gras|Herz|Schellen/.exec(Cards.name(pack, call))?.[0] ?? "";
  const block = (className, calls) => make("div", { className }, ...calls.map(button));
  const { words, bids } = display.bidding_box;
  if (bids) return [block("words", words), block("bids", bids)];
  const offered = block(phase === "bid" ? "offered" : "words", legal);
  offered.style.setProperty("--columns", display.call_columns);
  return [offered];
}

function score(state) {
  const { you, seats, carried, goal, earlier_games: earlier } = state;
  const sides = state.has_partners ? [["N", "S"], ["E", "W"]] : seatsOf(state).map((seat) => [seat]);
  const name = (side) => side.map(fullName).join("-");
  const titles = sides.map((side) => name(side) + (side.includes(you) ? " (you)" : ""));
  const rows = [sides.map(([seat]) => signed(seats[seat].score))];
  const small = (tag, text) => make(tag, { className: "small" }, text);
  if (carried) rows.push(carried.by_side.map((count) => small("span", `${carried.name}: ${count}`)));
  const ends = earlier.map((final, game) => {
    const each = sides.map((side, at) => `${name(side)} ${signed(final[at])}`);
    return `Game ${game + 1} ended ${each.join(", ")}.`;
  });
  return [grid(titles, rows), ...[goal, ...ends].map((text) => small("p", text))];
}

function rule({ name, value, meaning }) {
  const setting = { true: "on", false: "off" }[value] ?? String(value).replaceAll("_", " ");
  return [make("dt", {}, `${inWords(name)}: ${setting}`), make("dd", { className: "small" }, meaning)];
}

/** The columns start with the first to call. */
function auction(state) {
  const calls = callsOf(state);
  const [seats, rows] = [seatsOf(state), []];
  seats.push(...seats.splice(0, seats.indexOf(calls[0].seat)));
  for (const { seat, action } of calls) {
    if (!rows.length || rows.at(-1).length > seats.indexOf(seat)) rows.push([]);
    while (rows.at(-1).length < seats.indexOf(seat)) rows.at(-1).push("");
    rows.at(-1).push(Cards.label(state.pack, action));
  }
  return grid(seats.map(fullName), rows);
}

function tricks(state) {
  const [{ pack, tricks: played }, seats] = [state, seatsOf(state)];
  const rows = played.map(({ plays, winner }, at) => [
    `${at + 1}`,
    ...seats.map((seat) => {
      const card = plays.find(([player]) => player === seat)?.[1];
      if (!card) return "";
      const marks = [seat === plays[0][0] && "led", seat === winner && "won"].filter(Boolean);
      return make("span", { className: marks.join(" ") },
        Cards.label(pack, card), make("span", { className: "unseen" }, marks.join(" and ")));
    }),
  ]);
  const key = make("p", { className: "small" },
    make("span", { className: "led" }, "led"), " ", make("span", { className: "won" }, "won"));
  return make("div", {}, grid(["Trick", ...seats.map(fullName)], rows.reverse()), key);
}
