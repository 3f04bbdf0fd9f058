/* Draws cards and a table of two to four seats. It goes with cards.css and needs nothing else: load it as a
 * classic script, linked or inline. It knows no rules, and all text that it is given stays text.
 *
 * A pack is "french" or "german". A card is its suit letter, then its rank: "SA", "HT", "EO",
 * and "SB" and "SL" for the jokers. The cards of a "plain" pack show only their names. Seats are "N", "E", "S" and "W".
 *
 *   Cards.label(pack, text)   a card, call or contract for a line of text, with its suit drawn
 *   Cards.name(pack, text)    the same in words: "ace of spades", "Eichel Ober", "4 hearts"
 *   Cards.coloured(text)      the pieces of a text, with its red suit signs in red
 *   Cards.account(lines)      a table of how a score comes about, from [text, points, isTotal] lines
 *   Cards.SEATS               each seat's name, by its letter
 *   Cards.hand(suits, {pack}) one hand, whose parent sets --card and --step
 *   Cards.table(options)      an element that shows a table, as wide as its parent. To change
 *                             it, draw another. Only `pack` and `seats` are required.
 *     pack
 *     seats    by seat: {hand, name, note, call}. `hand` is a number of backs, or a list of suits,
 *              each a list of cards in the order to show them. Suits may move, to alternate in colour.
 *     bottom   the seat nearest the viewer ("S")
 *     turn     the seat to mark as due
 *     trick    {plays: [[seat, card], ...], winner}. Without one, each seat's `call` is shown.
 *     centre   an element to show in place of either
 *     fresh    a card of the trick to slide in
 *     marked   a card to point out
 *     legal    the cards that become buttons, each with its card in `data-action`
 *     onPick   called with the card and the click
 */
var Cards = (() => {
  "use strict";

  const SEATS = { N: "North", E: "East", S: "South", W: "West" };
  const SUITS = {
    french: { S: "spades", H: "hearts", D: "diamonds", C: "clubs" },
    german: { E: "Eichel", G: "Gras", H: "Herz", S: "Schellen" },
    plain: {},
  };
  const RANKS = {
    french: { A: "ace", K: "king", Q: "queen", J: "jack", T: "10" },
    german: { A: "Ass", K: "König", O: "Ober", U: "Unter", T: "10" },
  };
  const JOKERS = { SB: "big joker", SL: "little joker" };
  const CALLS = { X: "double", XX: "redouble" };

  const [INK, RED, GOLD, GREEN, BLUE] = ["#1c2129", "#c8202f", "#efb521", "#27803a", "#2c5591"];
  const [BROWN, SKIN, PAPER] = ["#7b4718", "#f7d9b8", "#fffdf7"];
  const COLOURS = {
    spades: INK, hearts: RED, diamonds: RED, clubs: INK,
    Eichel: "#4d2b0e", Gras: GREEN, Herz: RED, Schellen: "#a06400",
  };

  const disc = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 1 ${2 * r} 0a${r} ${r} 0 1 1 ${-2 * r} 0Z`;
  const HALF_HEART = "M0 10C-3 5-10 1-10-4.5C-10-10.5-2-11.5 0-5";
  const HEART = `${HALF_HEART}C2-11.5 10-10.5 10-4.5C10 1 3 5 0 10Z`;
  const STEM = "M0 0C0 6 2 9 4 10H-4C-2 9 0 6 0 0Z";
  const HALF_LEAF = "M0-11C-2-6-9.5-4-9.5 2C-9.5 7-3 8 0 5";

  // A drawing is a list of [path, fill, outline]. Suit signs are 20 across, around the origin.
  const SIGNS = {
    spades: [["M0-10C-3-5-9.5-2-9.5 3C-9.5 8-2 8.5 0 3C2 8.5 9.5 8 9.5 3C9.5-2 3-5 0-10Z", INK], [STEM, INK]],
    hearts: [[HEART, RED]],
    diamonds: [["M0-10.5Q3.5-4.5 8.5 0Q3.5 4.5 0 10.5Q-3.5 4.5-8.5 0Q-3.5-4.5 0-10.5Z", RED]],
    clubs: [[disc(0, -5.3, 4.7) + disc(-5.2, 2.3, 4.7) + disc(5.2, 2.3, 4.7) + disc(0, 0, 2.5), INK], [STEM, INK]],
    Eichel: [
      ["M-1 7H1L2 11H-1Z", BROWN],
      ["M0-11C-5-9-6-4-5.5 2H5.5C6-4 5-9 0-11Z", "#e2a23b", BROWN],
      ["M0-11C5-9 6-4 5.5 2H0Z", "#b5651d"],
      ["M-7.5 1Q0-1.5 7.5 1C7.5 10-7.5 10-7.5 1Z", "#5e7d2a", "#3b4d18"],
      ["M-5 3Q0 1.5 5 3M-3.5 5.5Q0 4.3 3.5 5.5", "none", "#cbd98f"],
    ],
    Gras: [
      ["M-1 4H1L2.5 11H0Z", "#1b5a29"],
      [`${HALF_LEAF}C3 8 9.5 7 9.5 2C9.5-4 2-6 0-11Z`, GREEN],
      [`${HALF_LEAF}Z`, "#6ab040"],
      ["M0-7V5M0 3L-6 0M0 3L6 0M0-1L-3.5-3.5M0-1L3.5-3.5", "none", "#17491f"],
    ],
    Herz: [[HEART, "#b3172a"], [`${HALF_HEART}Z`, "#e53f3b"]],
    Schellen: [
      [disc(0, 8.8, 2.2), RED],
      [disc(0, -1.5, 9), GOLD, BROWN],
      ["M-8.5 1.5Q0 4 8.5 1.5A9 9 0 0 1-8.5 1.5Z", GREEN, BROWN],
      ["M-9-2.5Q0 0 9-2.5L8.5 1.5Q0 4-8.5 1.5Z", RED, BROWN],
      ["M-5-5.5Q-3.5-8-1-8.2", "none", PAPER],
    ],
  };

  const STAR = [["M0-11L3-3.5L11-3L4.8 2L6.8 10L0 5.5L-6.8 10L-4.8 2L-11-3L-3-3.5Z", GOLD, BROWN]];

  // Hats for a head of radius 9 at the origin.
  const CROWN = [["M-9-5L-12-19L-5-12L0-21L5-12L12-19L9-5Z", GOLD, BROWN], [disc(0, -9, 1.8), RED]];
  const FEATHER = ["M3-11Q7-23 17-21Q14-12 3-11Z", GOLD, BROWN];
  const HATS = {
    K: [["M-9 1Q-9 13 0 16Q9 13 9 1Q6 7 0 3.5Q-6 7-9 1Z", "#e4e0d6", BROWN], ...CROWN],
    Q: [
      ["M0-9C-15-9-10 5-15 13Q-5 13-7-1Q-3-2 0-6Q3-2 7-1Q5 13 15 13C10 5 15-9 0-9Z", "#b8742a"],
      ["M-8-7L-9-15L-4-11L0-17L4-11L9-15L8-7Z", GOLD, BROWN],
    ],
    J: [FEATHER, ["M-10-4C-17-15 14-18 10-4Z", BLUE]],
    O: [FEATHER, ["M-15-4L-8-8L-6-18H6L8-8L15-4Z", INK], ["M-6 4Q0 0 6 4Q0 3-6 4Z", BROWN, BROWN]],
    U: [["M-10-3C-11-15 6-18 15-8L10-7V-3Z", BLUE], [disc(15, -7, 2.2), GOLD]],
    joker: [
      ["M-10-4Q-11-12-18-10Q-12-21-4-12Q-4-20 0-23Q4-20 4-12Q12-21 18-10Q11-12 10-4Z", BLUE],
      [disc(-18, -9, 2.3) + disc(0, -23, 2.3) + disc(18, -9, 2.3), GOLD, BROWN],
    ],
  };

  const pairs = (...heights) => heights.flatMap((y) => [[38, y], [62, y]]);
  const middle = (...heights) => heights.map((y) => [50, y]);
  const PIPS = {
    2: middle(36, 104),
    3: middle(36, 70, 104),
    4: pairs(36, 104),
    5: [...pairs(36, 104), ...middle(70)],
    6: pairs(34, 70, 106),
    7: [...pairs(32, 70, 108), ...middle(51)],
    8: [...pairs(32, 70, 108), ...middle(51, 89)],
    9: [...pairs(28, 55, 85, 112), ...middle(70)],
    T: [...pairs(26, 57, 83, 114), ...middle(41.5, 98.5)],
  };

  function html(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children.filter(Boolean));
    return made;
  }

  function svg(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  function drawing(parts, x = 0, y = 0, scale = 1) {
    const paths = parts.map(([d, fill, stroke = "none"]) => svg("path", { d, fill, stroke }));
    const transform = `translate(${x} ${y}) scale(${scale})`;
    return svg("g", { transform, "stroke-width": 0.7, "stroke-linejoin": "round" }, ...paths);
  }

  const upsideDown = (part) => svg("g", { transform: "rotate(180 50 70)" }, part.cloneNode(true));
  const bothWays = (part) => [part, upsideDown(part)];

  function person(hat, coat, y, scale) {
    return drawing([
      ["M-19 28C-19 14-10 11 0 10C10 11 19 14 19 28Z", coat],
      ["M-9 11L0 22L9 11L0 9Z", PAPER, GOLD],
      ["M-19 25.5H19V28H-19Z", GOLD],
      [disc(0, 0, 9), SKIN, BROWN],
      [disc(-3.3, -0.5, 1) + disc(3.3, -0.5, 1), INK],
      ["M-2.5 4.5Q0 6.5 2.5 4.5", "none", RED],
      ...HATS[hat],
    ], 50, y, scale);
  }

  function picture(pack, suit, rank) {
    const sign = SIGNS[suit];
    if (PIPS[rank]) {
      const isTurned = (y) => pack === "french" && y > 70;
      return PIPS[rank].map(([x, y]) => drawing(sign, x, y, isTurned(y) ? -0.92 : 0.92));
    }
    if (rank === "A") return [drawing(sign, 50, 72, 2.3)];
    if (pack === "french") return bothWays(person(rank, COLOURS[suit], 39.2, 1.1));
    // As on any German pack, the Ober has his sign above him and the Unter below.
    const [figure, mark] = rank === "U" ? [46, 103] : [82, 30];
    return [person(rank, COLOURS[suit], figure, 1.2), drawing(sign, 52, mark, 1.4)];
  }

  function face(pack, code) {
    const text = (x, y, size, fill, content, more) =>
      svg("text", { x, y, fill, "font-size": size, "text-anchor": "middle", ...more }, content);
    const middlePart = (...parts) => svg("g", { class: "tw-picture" }, ...parts);
    if (pack === "french" && JOKERS[code]) {
      const [word, colour] = code === "SB" ? ["BIG", RED] : ["LITTLE", INK];
      const corner = svg("g", {}, text(15, 28, 28, colour, word[0]), drawing(STAR, 15, 44));
      const title = [text(44, 108, 13, colour, word), text(44, 122, 13, colour, "JOKER")];
      return [middlePart(person("joker", colour, 56, 1.2), ...title), ...bothWays(corner)];
    }
    if (pack === "plain") {
      const colour = [INK, RED, GREEN, BLUE, BROWN][code.charCodeAt(0) % 5];
      const corner = svg("g", {}, ...[code[0], code.slice(1)].map((part, line) =>
        text(17, 28 + 26 * line, part.length > 1 ? 18 : 28, colour, part)));
      return [middlePart(text(56, 80, 24, colour, code)), ...bothWays(corner)];
    }
    const [suit, rank] = [SUITS[pack][code[0]], code[1]];
    const narrow = rank === "T" ? { textLength: 26, lengthAdjust: "spacingAndGlyphs" } : {};
    const index = text(15, 28, 28, COLOURS[suit], rank === "T" ? "10" : rank, narrow);
    const corner = svg("g", {}, index, drawing(SIGNS[suit], 15, 44, 1));
    return [middlePart(...picture(pack, suit, rank)), ...bothWays(corner)];
  }

  function name(pack, text) {
    const suits = SUITS[pack];
    if (pack === "plain") return text;
    if (pack === "french" && JOKERS[text]) return JOKERS[text];
    if (text.length === 2 && suits[text[0]]) {
      const [suit, rank] = [suits[text[0]], RANKS[pack][text[1]] ?? text[1]];
      return pack === "french" ? `${rank} of ${suit}` : `${suit} ${rank}`;
    }
    if (pack === "german") return text.replace(/\b[EGHS]\b/, (letter) => suits[letter]);
    const bid = /^([1-7])(NT|[SHDC])(X{0,2})$/.exec(text);
    if (!bid) return CALLS[text] ?? text;
    const strain = (suits[bid[2]] ?? "notrump").replace(/s$/, bid[1] === "1" ? "" : "s");
    return `${bid[1]} ${strain}${bid[3] && ` ${CALLS[bid[3]]}d`}`;
  }

  function described(element, words) {
    element.setAttribute("role", "img");
    element.setAttribute("aria-label", words);
    return element;
  }

  function label(pack, text) {
    const sign = (letter) =>
      svg("svg", { viewBox: "-11 -11 22 22" }, drawing(SIGNS[SUITS[pack][letter]]));
    const bid = (pack === "french" ? /^([1-7])([SHDC])(X*)$/ : /^(\w+ )([EGHS])\b(.*)$/).exec(text);
    let parts = bid && pack !== "plain" ? [bid[1], sign(bid[2]), bid[3]] : [text];
    if (pack === "french" && JOKERS[text]) parts = [JOKERS[text]];
    else if (text.length === 2 && SUITS[pack][text[0]]) {
      parts = [sign(text[0]), text[1].replace("T", "10")];
    }
    return described(html("span", "tw-label", ...parts), name(pack, text));
  }

  const coloured = (text) =>
    text.split(/([♥♦])/).map((part, at) => (at % 2 ? html("span", "tw-red", part) : part));

  function account(lines) {
    const rows = lines.map(([text, points, isTotal]) => html("tr", isTotal ? "tw-total" : "",
      html("td", "", text), html("td", "", `${points ?? ""}`.replace("-", "−"))));
    return html("table", "tw-account", ...rows);
  }

  function card(pack, code, tag = "span") {
    if (!code) return html("span", `tw-card tw-back tw-${pack}`);
    const art = svg("svg", { viewBox: "0 0 100 140", "aria-hidden": true }, ...face(pack, code));
    const made = described(html(tag, `tw-card tw-${pack}`, art), name(pack, code));
    made.dataset.card = code;
    return made;
  }

  function heldCard(code, isDue, { pack, legal = [], marked, onPick }) {
    const isLegal = legal.includes(code);
    const made = card(pack, code, isLegal ? "button" : "span");
    made.classList.toggle("tw-marked", code === marked);
    made.classList.toggle("tw-barred", isDue && !isLegal);
    if (isLegal) {
      made.removeAttribute("role");
      made.dataset.action = code;
      made.addEventListener("click", (event) => onPick?.(code, event));
    }
    return made;
  }

  /** The order nearest to the given one in which the fewest neighbours share a colour. */
  function alternating(suits) {
    const orders = (rest) => (rest.length < 2 ? [rest] : rest.flatMap((first) =>
      orders(rest.filter((other) => other !== first)).map((others) => [first, ...others])));
    if (suits.length > 6) return suits;
    const isRed = (suit) => "HD".includes(suit[0][0]);
    const clashes = (order) => order.filter((suit, at) => at && isRed(suit) === isRed(order[at - 1])).length;
    return orders(suits).reduce((best, order) => (clashes(order) < clashes(best) ? order : best));
  }

  function hand(held, options) {
    if (typeof held === "number") {
      const backs = Array.from({ length: held }, () => card(options.pack, null));
      return described(html("div", "tw-hand tw-closed", ...backs), `${held} cards, face down`);
    }
    const isDue = held.flat().some((code) => options.legal?.includes(code));
    const suits = (options.pack === "french" ? alternating(held) : held).map((suit) =>
      html("div", "tw-suit", ...suit.map((code) => heldCard(code, isDue, options))));
    const made = html("div", "tw-hand tw-open", ...suits);
    made.style.setProperty("--gaps", Math.max(1, held.flat().length - 1));
    made.style.setProperty("--row", held.flat().length > 7 ? Math.ceil(held.flat().length / 2) : 7);
    return made;
  }

  function table(options) {
    const { pack, seats, bottom = "S", turn, trick, centre, fresh } = options;
    const order = Object.keys(SEATS).filter((seat) => seat in seats);
    const places = [[], ["top"], ["left", "right"], ["left", "top", "right"]][order.length - 1];
    const nearest = Math.max(0, order.indexOf(bottom));
    const place = (seat) =>
      ["bottom", ...places][(order.indexOf(seat) - nearest + order.length) % order.length];

    const sides = order.map((seat) => {
      const { hand: held = 0, name: player, note } = seats[seat] ?? {};
      const plate = html("div", `tw-plate${seat === turn ? " tw-due" : ""}`,
        html("b", "", SEATS[seat]),
        player && html("span", "tw-player", player),
        note && html("span", "tw-note", note));
      const side = html("div", `tw-seat tw-${place(seat)}`, plate, hand(held, options));
      side.setAttribute("role", "group");
      side.setAttribute("aria-label", SEATS[seat]);
      return side;
    });

    const played = trick?.plays.map(([seat, code]) => {
      const [made, hasWon] = [card(pack, code), seat === trick.winner];
      made.classList.add(`tw-from-${place(seat)}`);
      made.classList.toggle("tw-won", hasWon);
      made.classList.toggle("tw-fresh", code === fresh);
      return described(made, `${SEATS[seat]}: ${name(pack, code)}${hasWon ? ", wins" : ""}`);
    });
    const calls = order.filter((seat) => seats[seat]?.call).map((seat) =>
      html("span", `tw-call tw-from-${place(seat)}`, label(pack, seats[seat].call)));
    const inner = html("div", "tw-centre", ...(centre ? [centre] : played ?? calls));
    return html("div", `tw-table${options.onPick ? " tw-live" : ""}`, html("div", "tw-felt", ...sides, inner));
  }

  return { SEATS, account, coloured, hand, html, label, name, table };
})();
