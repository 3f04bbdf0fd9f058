// Talks to the server, which holds the game. The page asks for each robot move, to set the pace.

import * as dialogs from "./dialogs.js";
import { draw } from "./draw.js";
import { restoreFocus } from "./keys.js";
import { byId, capital } from "./parts.js";

const [MOVE_MS, TRICK_MS, RETRY_MS, WATCH_MS] = [700, 1700, 3000, 1000];
const STALE = 409;
const OFFERS = { sit: "menu", question: "choices" };
const GONE = "Trickwise does not answer. Is it still running in the terminal?";

let state, timer;
let requests = Promise.resolve();
let pending = 0;
let lastStep = {};

async function ask(path, request) {
  const headers = { "Content-Type": "application/json" };
  const options = request && { method: "POST", headers, body: JSON.stringify(request) };
  try {
    const response = await fetch(`api/${path}`, options);
    const body = await response.json();
    if (response.ok) return { body };
    return { status: response.status, error: capital(body.error).replace(/\.?$/, ".") };
  } catch {
    return { error: GONE };
  }
}

/** Runs jobs one after another, and holds the robots meanwhile. */
function inTurn(job) {
  clearTimeout(timer);
  pending += 1;
  document.body.ariaBusy = "true";
  const done = requests.then(job).finally(() => {
    pending -= 1;
    document.body.ariaBusy = String(pending > 0);
    schedule();
  });
  requests = done.catch(reportError);
  return done;
}

function show(next) {
  for (const notice of document.querySelectorAll("#error, .trouble")) {
    if (notice.textContent === GONE) notice.textContent = "";
  }
  if (next.version === state?.version) return;
  const earlier = state;
  state = next;
  draw(state, earlier, (action, event) => once(event, { do: "act", action }));
  restoreFocus(state);
  // On a phone the calls are below the table, which bidding has scrolled away.
  if (earlier && (state.wants_card || (earlier.phase !== "play" && state.phase === "play"))) {
    byId("table").scrollIntoView({ block: "nearest" });
  }
}

async function refresh() {
  const { body, error } = await ask("table");
  if (body) show(body);
  else byId("error").textContent = error;
}

/** Follows the moves that are made in another window. */
async function watch() {
  if (pending || document.hidden || !state) return;
  const shown = state;
  const { body } = await ask("table");
  if (!body || pending || state !== shown) return;
  const wasGone = [...document.querySelectorAll("#error, .trouble")].some((each) => each.textContent === GONE);
  if (!wasGone && body.version === shown.version) return;
  show(body);
  schedule();
}

/** Returns the message of a refusal. The request is for the table as it is shown now. */
function send(request) {
  const shown = request.version ?? state.version;
  return inTurn(async () => {
    // Next hand, clicked while a robot was thinking, still counts once it has moved.
    const version = shown === lastStep.before ? lastStep.after : shown;
    const { body, error, status } = await ask("table", { ...request, version });
    if (request.do === "step") lastStep = body ? { before: version, after: body.version } : {};
    if (body) show(body);
    if (status === STALE) await refresh();
    return status === STALE && request.do === "step" ? "" : error ?? "";
  });
}

async function once(event, request) {
  // The second half of a double click would land on whatever has been drawn since the first.
  if (event.detail < 2) byId("error").textContent = await send(request);
}

/** Each click takes back one more turn, however soon it follows the last. */
const undo = () => inTurn(async () => {
  if (!state.can_undo) return;
  const { body, error, status } = await ask("table", { do: "undo", version: state.version });
  byId("error").textContent = error ?? "";
  if (body) show(body);
  if (status === STALE) await refresh();
});

function schedule() {
  clearTimeout(timer);
  if (pending || document.hidden || document.querySelector("dialog[open]")) return;
  const trouble = byId("error").textContent;
  if (trouble === GONE) timer = setTimeout(() => inTurn(refresh), RETRY_MS);
  else if (state?.waiting) {
    const pause = !state.phase ? 0 : state.tricks.at(-1)?.winner ? TRICK_MS : MOVE_MS;
    timer = setTimeout(step, pause * byId("pace").value);
  }
}

async function step() {
  const error = await send({ do: "step" });
  if (!error) return;
  byId("error").textContent = error;
  clearTimeout(timer);
  timer = setTimeout(() => inTurn(refresh), RETRY_MS);
}

function offerDialog(name) {
  const dialog = byId(`${name}-dialog`);
  const [form, trouble] = [dialog.querySelector("form"), dialog.querySelector(".trouble")];
  let readOrder;
  byId(name).addEventListener("click", () => inTurn(async () => {
    const { body: menu, error } = OFFERS[name] ? await ask(OFFERS[name]) : {};
    byId("error").textContent = error ?? "";
    if (error || dialog.open) return;
    readOrder = dialogs[name](form.elements, state, menu);
    trouble.textContent = "";
    dialog.showModal();
  }));
  form.querySelector("[type=button]").addEventListener("click", () => dialog.close());
  // A browser cannot point at a bad value that is folded away.
  form.addEventListener("invalid", ({ target }) => {
    target.closest("details")?.setAttribute("open", "");
    trouble.textContent = `${target.labels[0].firstChild.textContent.trim()}: ${target.validationMessage}`;
  }, true);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (pending) return;
    trouble.textContent = await send(readOrder());
    if (!trouble.textContent) dialog.close();
  });
  dialog.addEventListener("close", schedule);
}

Object.keys(dialogs).forEach(offerDialog);
for (const [id, request] of Object.entries({ hint: "hint", next: "deal" })) {
  byId(id).addEventListener("click", (event) => once(event, { do: request }));
}
byId("undo").addEventListener("click", undo);

byId("pace").value = sessionStorage.getItem("pace") ?? "1";
byId("pace").addEventListener("change", () => {
  sessionStorage.setItem("pace", byId("pace").value);
  schedule();
});
document.addEventListener("visibilitychange", () => inTurn(refresh));
setInterval(watch, WATCH_MS);
inTurn(refresh);
