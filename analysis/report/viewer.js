// Steps through a board at both tables. replays.py makes the data, and page.js chooses the board.
var Viewer = (() => {
  "use strict";

  const byId = (id) => document.getElementById(id);
  if (!byId("viewer")) return null;
  const { pack, groups } = JSON.parse(byId("replays").textContent);
  const [SEATS, make] = [Object.keys(Cards.SEATS), Cards.html];
  const VERBS = { c: "calls", g: "passes", p: "plays" };
  let scene, step, doBothFail;

  const movesOf = (table) => (table.moves ?? []).map((text, at) =>
    ({ at, seat: text[0], kind: text[1], action: text.slice(2) }));
  const openingOf = (table) => [...movesOf(table), { kind: "p" }].findIndex(({ kind }) => kind === "p");
  const longestOpening = () => Math.max(...scene.tables.map(openingOf));
  const lastStep = () => longestOpening() +
    Math.max(...scene.tables.map((table) => movesOf(table).length - openingOf(table)));

  // The shorter auction waits for the longer, so that both tables are always at the same trick.
  const madeBy = (table) => movesOf(table).slice(
    0, Math.min(step, openingOf(table)) + Math.max(0, step - longestOpening()));
  const stepOf = (table, move) =>
    move.at + 1 + (move.at >= openingOf(table) ? longestOpening() - openingOf(table) : 0);

  const lastStepOf = (table) => (table.moves.length ? stepOf(table, movesOf(table).at(-1)) : 0);
  const faulted = ({ tables }) => tables.find((table) => table.fault);

  /** The cards played among some moves, by trick. A trick has its winner once it is over. */
  function tricksIn(table, moves) {
    const [plays, tricks] = [moves.filter((move) => move.kind === "p"), []];
    while (plays.length) {
      const [size, winner] = table.tricks[tricks.length] ?? [Infinity];
      tricks.push({ winner: plays.length >= size && winner, moves: plays.splice(0, size) });
    }
    return tricks;
  }

  function press(buttons, chosen) {
    [...buttons].forEach((button, at) => button.setAttribute("aria-pressed", at === chosen));
  }

  function show(group, board) {
    byId("viewer").hidden = !groups[group][board];
    if (!groups[group][board]) return;
    const { scenes, opening, omitted, is_match: isMatch } = groups[group][board];
    doBothFail = groups[group][board].do_both_fail;
    byId("shown").textContent = `Board ${groups[group][board].board}`;
    const buttons = scenes.map((each, at) => {
      const button = make("button", each.parting || faulted(each) ? "parts" : "", each.title);
      button.addEventListener("click", () => showScene(at));
      return button;
    });
    function showScene(at) {
      scene = scenes[at];
      press(buttons, at);
      byId("parting").replaceChildren(...partingInWords());
      byId("parting").hidden = !isMatch && !faulted(scene);
      byId("part").hidden = byId("parting").hidden;
      byId("part").disabled = !scene.parting && !faulted(scene);
      byId("part").textContent = faulted(scene) ? "The fault" : "Where they part";
      go(0);
    }
    const rest = omitted ? make("small", "", `and ${omitted} more, left out`) : "";
    byId("scenes").replaceChildren(...buttons, rest);
    byId("scenes").hidden = scenes.length === 1;
    showScene(opening);
    goToParting();
  }

  function partingInWords() {
    const { parting, tables } = scene;
    if (faulted(scene)) {
      const { fault, names, number } = faulted(scene);
      const result = doBothFail
        ? ". Its opponent fails on this board too, so the board is tied."
        : ", and so forfeits the board.";
      const where = ` fails as ${Cards.SEATS[fault]} at table ${number}${result}`;
      return [make("bdi", "name", names[SEATS.indexOf(fault)]), where];
    }
    if (!parting) {
      const isSame = String(tables[0].moves) === String(tables.at(-1).moves);
      if (isSame) return ["Both tables make the same moves."];
      return [scene.hand > 1 ? "The tables parted in an earlier hand." : "No parting is marked."];
    }
    const kind = tables.map((table) => movesOf(table)[parting.move - 1]).find(Boolean)?.kind;
    const [ours, theirs] = ["robot", "opponent"].map((who) => {
      const action = parting[`${who}_action`];
      const did = action ? [` ${VERBS[kind]} `, Cards.label(pack, action)] : [" has no move"];
      return [make("bdi", "name", parting[who]), ...did];
    });
    // In an imported match the second table may be turned by a seat.
    const [own, other] = [true, false].map((isOwn) => {
      const table = tables.find(({ number }) => (number === parting.table_no) === isOwn);
      return Cards.SEATS[movesOf(table ?? {})[parting.move - 1]?.seat];
    });
    if (own && other && own !== other) {
      const start = `The tables part at move ${parting.move}. As ${own}, `;
      return [start, ...ours, `. As ${other}, who holds those cards at the other table, `, ...theirs, "."];
    }
    const where = `The tables part at move ${parting.move}. As ${Cards.SEATS[parting.seat]}, `;
    return [where, ...ours, " and ", ...theirs, "."];
  }

  function goToParting() {
    if (faulted(scene)) go(lastStepOf(faulted(scene)));
    else if (scene.parting) go(scene.parting.move);
  }

  function go(to) {
    step = Math.max(0, Math.min(to, lastStep()));
    Object.assign(byId("step"), { max: lastStep(), value: step });
    const lead = scene.tables.reduce((one, other) => (madeBy(other).length - openingOf(other) >
      madeBy(one).length - openingOf(one) ? other : one));
    const tricks = tricksIn(lead, madeBy(lead));
    byId("moment").textContent = !step ? "The deal"
      : tricks.length ? `Trick ${tricks.length}, card ${tricks.at(-1).moves.length}` : `Move ${step}`;
    const marked = faulted(scene) ? lastStepOf(faulted(scene)) : scene.parting?.move;
    byId("viewer").classList.toggle("parted", step === marked);
    byId("tables").replaceChildren(...scene.tables.map(side));
  }

  function side(table) {
    const [ns, ew] = table.sides ?? [];
    const seating = ns && ns !== "NS" && make("span", "seating",
      make("bdi", "name", ns), " North-South, ", make("bdi", "name", ew), " East-West");
    const title = make("h4", "", `Table ${table.number} `, make("small", "", table.heading), seating);
    if (!table.moves) return make("div", "side", title, make("p", "key", "This game is over."));
    const outcome = make("p", "outcome",
      make("span", "which", `Table ${table.number}: `), ...Cards.coloured(table.outcome));
    const story = table.story.map((line) => make("p", "key", ...Cards.coloured(line)));
    const account = table.account.length && Cards.account(table.account);
    return make("div", "side", title, felt(table), make("div", "sheet", noted(table), outcome, account, record(table), ...story));
  }

  /** What the robot noted for the latest move. */
  function noted(table) {
    const latest = madeBy(table).at(-1);
    const text = table.notes[latest?.at + 1];
    return text && make("p", "noted", make("small", "", `${Cards.SEATS[latest.seat]} noted for `),
      Cards.label(pack, latest.action), " ", make("bdi", "", text));
  }

  function felt(table) {
    const made = madeBy(table);
    const [tricks, present] = [tricksIn(table, made), SEATS.slice(0, table.hands.length)];
    const holders = new Map(present.flatMap((seat, at) =>
      table.hands[at].split(" ").map((card) => [card, seat])));
    for (const { at, kind, action } of made) {
      if (kind !== "c") holders.delete(action);
      for (const [when, card, place] of table.changes) if (when === at + 1) holders.set(card, place);
    }
    const suits = table.orders[tricks.length ? 1 : 0].split(",").map((suit) => suit.split(" "));
    const seats = Object.fromEntries(present.map((seat, at) => {
      const won = tricks.filter(({ winner }) => winner === seat).length;
      return [seat, {
        name: table.names[at],
        hand: suits.map((suit) => suit.filter((card) => holders.get(card) === seat))
          .filter((suit) => suit.length),
        call: made.findLast((move) => move.seat === seat && move.kind === "c")?.action,
        note: tricks.length ? `${won} won` : "",
      }];
    }));
    const plays = tricks.at(-1)?.moves.map((move) => [move.seat, move.action]);
    const latest = made.at(-1);
    return Cards.table({
      pack,
      seats,
      turn: (made.length === table.moves.length && table.fault) || latest?.seat,
      trick: plays && { plays, winner: tricks.at(-1).winner },
      marked: latest?.kind === "g" && latest.action,
    });
  }

  /** Every move of the hand. A click goes to it. */
  function record(table) {
    const [moves, made] = [movesOf(table), madeBy(table).length];
    const item = (move, place) => {
      const states = [move.at >= made && "later", move.at === made - 1 && "now",
        move.at + 1 === scene.parting?.move && "parts"];
      const shown = make("span", `move ${states.filter(Boolean).join(" ")}`,
        (move.kind !== "p" || place === 0) && make("small", "", move.seat),
        Cards.label(pack, move.action));
      if (table.notes[move.at + 1]) shown.title = table.notes[move.at + 1];
      shown.addEventListener("click", () => go(stepOf(table, move)));
      return shown;
    };
    const lines = Object.entries({ c: "Calls", g: "Passed", p: "Play" }).map(([kind, title]) => {
      const ofKind = moves.filter((move) => move.kind === kind);
      const groups = kind === "p" ? tricksIn(table, moves).map((trick) => trick.moves) : [];
      while (kind !== "p" && ofKind.length) groups.push(ofKind.splice(0, table.hands.length));
      const fours = groups.map((group) => make("span", "four", ...group.map(item)));
      const all = make("div", kind === "p" ? "tricks" : "calls", ...fours);
      return fours.length && make("div", "", make("b", "", title), all);
    });
    return make("div", "record", ...lines);
  }

  const ACTIONS = {
    first: () => go(0),
    back: (event) => go(step - (event.shiftKey ? 4 : 1)),
    forward: (event) => go(step + (event.shiftKey ? 4 : 1)),
    last: () => go(lastStep()),
    part: goToParting,
  };
  const KEYS = {
    Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last", p: "part", P: "part",
  };

  for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
  byId("step").addEventListener("input", (event) => go(Number(event.target.value)));
  // Keys keep their usual effect on the page until the viewer is in sight.
  document.addEventListener("keydown", (event) => {
    const { top, bottom } = byId("viewer").getBoundingClientRect();
    const isTaken = event.altKey || event.ctrlKey || event.metaKey ||
      event.target.matches("select, .scroll");
    if (!KEYS[event.key] || isTaken || bottom <= 0 || top >= innerHeight) return;
    event.preventDefault();
    ACTIONS[KEYS[event.key]](event);
  });
  const reveal = () => byId("viewer").scrollIntoView({ block: "nearest" });
  return { show, reveal };
})();
