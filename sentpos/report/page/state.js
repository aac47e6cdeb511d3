// What the page shows lives in its address, and nowhere else. Controls call `go`, and each part of
// the page is drawn by a function that it gives to `watch`.
const MENUS = ["set", "policy", "axis", "by"]; // where no view has them all, the earlier ones hold
const NOUNS = { by: "grouping", first: "set", second: "second set" };
const watchers = [];

const asked = () => location.hash.includes("=")
  ? Object.fromEntries(new URLSearchParams(location.hash.slice(1)))
  : { section: location.hash.slice(1) };

// The nearest state that exists, and the parts of the wanted one that do not.
function resolve(wanted) {
  const state = {}, missing = [];
  function choose(name, options, usual = "") {
    const isThere = options.includes(wanted[name]);
    if (wanted[name] && !isThere) missing.push(`${NOUNS[name] ?? name} “${wanted[name]}”`);
    state[name] = isThere ? wanted[name] : usual;
  }
  let views = DATA.views;
  for (const name of MENUS) {
    const options = views.map((view) => view[name]);
    choose(name, options, DATA.menus[name].find((value) => options.includes(value)) ?? "");
    views = views.filter((view) => view[name] === state[name]);
  }
  const view = views[0], rows = view ? rowsOf(view) : [];
  choose("position", rows.map((row) => String(row.position)));
  const there = rows.filter((row) => String(row.position) === state.position);
  choose("group", there.map((row) => row.group), there.toSorted((a, b) => b.n - a.n)[0]?.group);

  const sets = DATA.sets.map((set) => set.name);
  choose("first", sets, state.set);
  choose("second", sets.filter((name) => name !== state.first));
  const usual = sample.clusters.find((one) => summariesOf(one, state.first).length) ?? sample.clusters[0];
  choose("cluster", sample.clusters.map((one) => one.id), usual?.id);
  const cluster = sample.clusters.find((one) => one.id === state.cluster);
  const texts = cluster ? [...cluster.documents, ...summariesOf(cluster, state.first), ...summariesOf(cluster, state.second)] : [];
  choose("sentence", texts.flatMap((text) => text.sentences.map((sentence) => sentence.key)));
  choose("section", [...document.querySelectorAll("main [id]")].map((element) => element.id));
  return { state, missing, view, row: there.find((row) => row.group === state.group), cluster };
}

const current = () => resolve(asked());
const address = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

// A `passing` step, such as that of an arrow key, leaves nothing for Back to return to.
function go(changes, { passing = false } = {}) {
  const next = address({ ...current().state, ...changes });
  if (next !== location.hash) history[passing ? "replaceState" : "pushState"]("ours", "", next);
  render();
}

// Call `draw` whenever one of these parts of the state has changed.
function watch(names, draw) {
  watchers.push({ names, draw });
}

function render() {
  const now = current();
  for (const watcher of watchers) {
    const seen = JSON.stringify(watcher.names.map((name) => now.state[name]));
    if (seen !== watcher.seen) watcher.draw(now);
    watcher.seen = seen;
  }
  for (const link of sectionLinks) link.href = address({ ...now.state, section: link.dataset.section });
  $("missing").hidden = !now.missing.length;
  $("missing").textContent = now.missing.length
    ? `With the other choices, this page has no ${now.missing.join(", and no ")}. It shows the nearest view that it has.` : "";
}

const toSection = () => $(current().state.section)?.scrollIntoView();

// A plain link to a section would put its name in the place of the state.
const sectionLinks = document.querySelectorAll("a[href^='#']");
for (const link of sectionLinks) {
  const section = link.dataset.section = link.hash.slice(1);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ section });
    toSection();
    Object.assign($(section), { tabIndex: -1 }).focus({ preventScroll: true });
  };
}

addEventListener("hashchange", () => {
  render();
  if (history.state !== "ours") toSection(); // after Back and Forward the browser finds the place
});
