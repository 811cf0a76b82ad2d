// Links, taps on charts, and the switch from the static page to the app.
// This directory's scripts share one scope. Selectors such as :--app are in ui/streamlit_assets.py.

const isAppVisible = () => !document.getElementById("static-page");

// Elements are replaced on every rerun, so the listener is on the document.
function onClick(selector, handle) {
  document.addEventListener("click", (event) => {
    const target = event.target.closest(`.xwins ${selector}`);
    if (target && !event.defaultPrevented) handle(target, event);
  });
}

// In the app, loading the URL would start a new session and lose an upload.
function navigate(url, { keepScroll = false } = {}) {
  if (!isAppVisible()) return location.assign(url);
  history.pushState({}, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
  if (!keepScroll) document.querySelector(':--main').scrollTo(0, 0);
}

let pendingFocusId = null;

onClick("a:not([download], [data-copy-url], [data-embed])", (link, event) => {
  const isModified = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!isAppVisible() || link.origin !== location.origin || isModified) return;
  event.preventDefault();
  pendingFocusId = link.dataset.focusId;
  navigate(link.href, { keepScroll: "keepScroll" in link.dataset });
});

// A rerun replaces a sorted table, and with it the focused heading.
function restoreFocus() {
  if (!pendingFocusId || document.activeElement !== document.body) return;
  document.querySelector(`[data-focus-id="${pendingFocusId}"]`)?.focus({ preventScroll: true });
  pendingFocusId = null;
}

function showAppWhenDrawn() {
  const staticPage = document.getElementById("static-page");
  const count = (selector) => document.querySelectorAll(`#root ${selector}`).length;
  if (!staticPage || !count(".xwins footer") || count(':--skeleton')) return;
  if (count(".chart-head") > count(".js-plotly-plot .main-svg:first-child")) return;
  if (staticPage.querySelector(".dropdown[open]")) return; // The reader is using it.
  document.querySelector(':--main').scrollTo(0, staticPage.scrollTop);
  staticPage.remove();
}

new MutationObserver(() => {
  showAppWhenDrawn();
  restoreFocus();
}).observe(document.body, { childList: true, subtree: true, attributeFilter: ["open"] });

// Streamlit writes each rerun's query into the URL. After Back or Forward, that rerun may belong to
// an entry that the reader has left, so writes are ignored until the next input.
let isHistoryLocked = false;
addEventListener("popstate", ({ isTrusted }) => (isHistoryLocked = isTrusted));
for (const type of ["pointerdown", "click", "keydown", "input", "drop"]) {
  addEventListener(type, () => (isHistoryLocked = false), { capture: true });
}

for (const method of ["pushState", "replaceState"]) {
  history[method] = (...entry) => {
    if (isHistoryLocked) return;
    // The first rerun adds the defaults to the URL, which must not create an entry.
    History.prototype[isAppVisible() ? method : "replaceState"].apply(history, entry);
  };
}

function closeDropdowns(except) {
  for (const dropdown of document.querySelectorAll(".xwins .dropdown[open]")) {
    if (!dropdown.contains(except)) dropdown.open = false;
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.isConnected) closeDropdowns(target.closest(".top a") ? null : target);
});
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape") {
    target.closest(".xwins .dropdown[open]")?.firstChild.focus();
    closeDropdowns(null);
  } else if (key === "Enter" && target.matches(':--date [role="spinbutton"]')) {
    // Streamlit sends a typed date only once the focus moves to another element.
    Object.assign(target.closest(':--slot'), { tabIndex: -1 }).focus();
  }
}, { capture: true });

// A finger's tap reaches a chart twice: as a touch, and then as a mouse click.
const SAME_TAP_MILLISECONDS = 400;
let lastTapTime = -Infinity;

function isRepeatedTap({ timeStamp }) {
  const elapsed = timeStamp - lastTapTime;
  lastTapTime = timeStamp;
  return elapsed < SAME_TAP_MILLISECONDS;
}

function openTeam(plot, [team, season]) {
  const name = /st-key-chart-(\S+)/.exec(plot.closest(':--slot').className)[1];
  const url = new URL(document.querySelector(`[data-chart="${name}"]`).dataset.teamUrl, location.href);
  url.searchParams.set("team", team);
  url.searchParams.delete("league");
  if (season && url.searchParams.get("season") !== String(season)) {
    url.searchParams.set("season", season);
    for (const name of ["from", "through", "last"]) url.searchParams.delete(name);
  }
  navigate(url);
}

function handlePointClick(plot, { points: [point], event }) {
  if (isRepeatedTap(event)) return;
  if (point.data.meta === "team") {
    openTeam(plot, point.customdata);
  } else if (point.data.meta?.sets) {
    const url = new URL(location.href);
    url.searchParams.set(point.data.meta.sets, point.customdata);
    navigate(url, { keepScroll: true });
  }
}

// The team and season of each labeled row, in a chart whose y axis is a list of teams.
function mapRowsToTeams(plot) {
  const traces = plot.layout?.yaxis?.ticktext ? plot.data.filter((trace) => trace.meta === "team") : [];
  return new Map(traces.flatMap((trace) => trace.customdata.map((team, index) => [trace.y[index], team])));
}

document.addEventListener("click", (event) => {
  const label = event.target.closest(".ytick");
  const plot = label?.closest(".js-plotly-plot");
  const team = plot && mapRowsToTeams(plot).get(label.__data__.x);
  if (team && !isRepeatedTap(event)) openTeam(plot, team);
});

// Charts are replaced on reruns, so each gets its listener when the pointer enters it.
document.addEventListener("pointerover", (event) => {
  const plot = event.target.closest?.(".js-plotly-plot");
  if (!plot?.on) return;
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", (click) => handlePointClick(plot, click));
  plot.classList.toggle("has-teams", mapRowsToTeams(plot).size > 0);
});
