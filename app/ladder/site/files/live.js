// Fetches the page again every few seconds, and swaps in its live part if that has changed.
(() => {
  "use strict";

  const controlsOf = (part) => [...part.querySelectorAll("a, button, input")];
  const keyOf = (control) => `${control.getAttribute("href")} ${control.name} ${control.value}`;

  async function refresh() {
    const live = document.getElementById("live");
    // Without a token the page is only the form that asks for one.
    const token = live.dataset.source && sessionStorage.getItem("token");
    if (live.dataset.source && !token) return;
    const options = token ? { method: "POST", body: new URLSearchParams({ token }) } : {};
    const reply = await fetch(live.dataset.source ?? location.href, options);
    if (reply.status === 403) sessionStorage.removeItem("token");
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = reply.ok && page.getElementById("live");
    if (!fresh || fresh.innerHTML === live.innerHTML) return;
    const focused = live.contains(document.activeElement) && keyOf(document.activeElement);
    live.replaceWith(fresh);
    document.querySelector("h1").replaceWith(page.querySelector("h1"));
    controlsOf(fresh).find((control) => keyOf(control) === focused)?.focus({ preventScroll: true });
  }

  // A failure means that the site is restarting, so the next try may work.
  const again = () => setTimeout(() => (document.hidden ? again() : refresh().then(again, again)), 2000);
  if (document.querySelector("#live [type=password]")) refresh().then(again, again);
  else again();
})();
