// Fetches the page again every few seconds, and swaps in its live part if that has changed.
(() => {
  "use strict";

  async function refresh() {
    const live = document.getElementById("live");
    const token = live.querySelector("[name=token]")?.value;
    const options = token ? { method: "POST", body: new URLSearchParams({ token }) } : {};
    const reply = await fetch(live.dataset.source ?? location.href, options);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = page.getElementById("live");
    if (fresh && fresh.innerHTML !== live.innerHTML) live.replaceWith(fresh);
  }

  // A failure means that the site is restarting, so the next try may work.
  const again = () => setTimeout(() => (document.hidden ? again() : refresh().then(again, again)), 2000);
  again();
})();
