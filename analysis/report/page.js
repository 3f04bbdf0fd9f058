// Shows the pairing and the board that the address names, so that Back works and links can be shared.
(() => {
  "use strict";

  // A table that is too wide says so, since a phone draws no scroll bar.
  const watcher = new ResizeObserver(() => {
    for (const box of document.querySelectorAll(".scroll")) {
      box.previousElementSibling.hidden = box.scrollWidth <= box.clientWidth + 1;
    }
  });
  for (const box of document.querySelectorAll(".scroll")) {
    box.before(Cards.html("p", "key more", "Scroll sideways for more →"));
    watcher.observe(box);
  }
  if (!Viewer) return;

  const articles = [...document.querySelectorAll(".pair")];
  const select = document.getElementById("pairing");
  const buttonsOf = (article) => [...article.querySelectorAll("[data-board]")];

  function open({ dataset: { robot, opponent } }, board) {
    const parts = Object.entries({ robot, opponent, board }).filter(([, value]) => value);
    history.pushState(null, "", `#${new URLSearchParams(parts)}`);
    show();
  }

  function show() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const between = (one, other) => articles.find(({ dataset }) =>
      dataset.robot === (asked.get(one) ?? undefined) &&
      dataset.opponent === (asked.get(other) ?? undefined));
    const named = location.hash && (between("robot", "opponent") ?? between("opponent", "robot"));
    const article = named || articles[0];
    const buttons = buttonsOf(article);
    const wanted = buttons.find((button) => button.dataset.board === asked.get("board"));
    const isUnlisted = asked.has("board") && !wanted;
    const chosen = wanted ?? (isUnlisted ? undefined : buttons[0]);
    const notice = document.getElementById("unlisted");
    notice.hidden = !isUnlisted;
    notice.textContent = `Board ${asked.get("board")} is not in this report. \`trickwise show\` prints any board.`;
    for (const each of articles) each.hidden = each !== article;
    for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
    select.selectedIndex = article.dataset.group;
    Viewer.show(article.dataset.group, chosen?.dataset.board);
    return named && document.getElementById(wanted ? "viewer" : isUnlisted ? "unlisted" : "pairs");
  }

  select.addEventListener("change", () => {
    const article = articles.find(({ dataset }) => Number(dataset.group) === select.selectedIndex);
    open(article, !article.dataset.robot && buttonsOf(article)[0].dataset.board);
  });
  for (const article of articles) {
    for (const button of buttonsOf(article)) {
      button.addEventListener("click", () => {
        open(article, button.dataset.board);
        Viewer.reveal();
      });
    }
  }
  const follow = () => (show() || null)?.scrollIntoView();
  addEventListener("hashchange", follow);
  // A link to the address that is already shown changes no hash.
  addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && follow());
  addEventListener("pageshow", show);
  follow();
})();
