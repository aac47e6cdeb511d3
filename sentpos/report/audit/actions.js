// What the keys and buttons do to the state.
const say = (text) => { $("message").textContent = text; };
const firstOpen = () => tasks.find((task) => !decision(task));

// Every action runs through here, so that the page always shows the state.
function act(action) {
  const before = shown.cursor;
  say("");
  action();
  draw();
  if (shown.cursor !== before) reveal();
  if (!$("guide").open) $("sources").focus({ preventScroll: true });
}

// Twice, as the blocks around the cursor get their true height only once they are in view.
function reveal() {
  const scroll = () => shown.cursor.scrollIntoView({ block: "nearest" });
  scroll();
  requestAnimationFrame(() => requestAnimationFrame(scroll));
}

// Within the same sources the cursor stays, as starting from the top would favour early sentences.
function go(task) {
  if (!task) return;
  if (!sameSources(state.task.summary, task.summary)) state.cursor = 0;
  Object.assign(state, { task, query: "" });
  store(PLACE, task.key);
}

const step = (by) => go(tasks[tasks.indexOf(state.task) + by]);
const move = (by) => { state.cursor = Math.min(Math.max(state.cursor + by, 0), shown.rows.length - 1); };
const toOpen = () => firstOpen() ? go(firstOpen()) : say("Every cluster is done. Save the file.");

function next() {
  if (!decision(state.task)) say("Tick this sentence's sources, or choose No source.");
  else if (state.task === tasks.at(-1)) toOpen();
  else step(1);
}

function jump(by) {
  const ordered = by > 0 ? shown.matches : shown.matches.toReversed();
  const index = ordered.find((index) => (index - state.cursor) * by > 0);
  if (index === undefined && ordered.length) say(`Went round to the ${by > 0 ? "first" : "last"} one.`);
  state.cursor = index ?? ordered[0] ?? state.cursor;
}

function tick() {
  const { task, cursor } = state;
  recall(task.key);
  const before = decision(task) ?? [];
  const links = before.includes(cursor) ? before.filter((index) => index !== cursor) : [...before, cursor];
  decide(task, links.length ? links : undefined); // the last tick's removal does not say "no source"
  reveal();
}

function noSource() {
  recall(state.task.key);
  const links = decision(state.task);
  if (links?.length) return say("This sentence has links. Untick them first.");
  decide(state.task, links ? undefined : []);
  if (!links) next();
}

function save() {
  tasks.forEach(({ key }) => recall(key));
  const rows = fileRows(), name = "audit-links.json";
  if (!rows.length) return say("There is nothing to save yet.");
  const text = `[\n${rows.map((row) => JSON.stringify(row)).join(",\n")}\n]\n`;
  make("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: name }).click();
  state.isUnsaved = false;
  const begun = clusters.flatMap(({ summaries }) => summaries).filter(({ sentences }) => sentences.some(decision));
  const done = begun.filter(({ sentences }) => sentences.every(decision)).length;
  say(`Saved ${name}, with ${counted(done, "finished summary", "finished summaries")}`
    + `${begun.length > done ? ` and ${begun.length - done} partly done, which can be resumed but not added` : ""}. ${gap()}`);
}

function resume(name, text) {
  let file;
  try {
    file = readRows(JSON.parse(text));
  } catch {
    return say(`${name} is not a file as this page saves it. Nothing was changed.`);
  }
  const { found, foreign } = file;
  found.forEach((_, task) => recall(task.key));
  const differing = [...found].filter(([task, links]) => decision(task) && String(decision(task)) !== String(links)).length;
  const overrule = differing > 0
    && confirm(`${name} differs from the work in this browser in ${counted(differing, "sentence")}. Take the file's there? Cancel keeps the browser's.`);
  found.forEach((links, task) => (overrule || !decision(task)) && decide(task, links));
  go(firstOpen());
  say(`Read ${counted(found.size, "sentence")} from ${name}.`
    + (differing && !overrule ? ` Kept this browser's work in ${differing}.` : "")
    + (foreign ? ` Left out ${counted(foreign, "summary", "summaries")} of another page, corpus or text: keep that file.` : ""));
}

function clear() {
  if (!confirm("Remove all work on this page's summaries from this browser? Saved files stay.")) return;
  tasks.forEach((task) => decide(task, undefined));
  $("guide").close();
  go(tasks[0]);
}

const BUTTONS = {
  save, next, clear, none: noSource, open: toOpen,
  back: () => step(-1),
  later: () => jump(1),
  earlier: () => jump(-1),
  resume: () => $("file").click(),
  help: () => $("guide").showModal(),
};
const KEYS = {
  " ": tick, Enter: next, 0: noSource, u: toOpen, s: save, "?": BUTTONS.help,
  n: BUTTONS.later, p: BUTTONS.earlier, ArrowLeft: BUTTONS.back,
  ArrowRight: () => step(1),
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  PageDown: () => move(10),
  PageUp: () => move(-10),
  Home: () => move(-Infinity),
  End: () => move(Infinity),
  Escape: () => { state.query = ""; },
  ...Object.fromEntries([...$("least").options].map(({ value }) => [value, () => { state.least = Number(value); }])),
};
const SEARCH_KEYS = { Enter: BUTTONS.later, Escape: KEYS.Escape };

addEventListener("keydown", (event) => {
  const { target } = event, key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("guide").open) return;
  if (target === $("least") || (target.matches("button") && [" ", "Enter"].includes(key))) return;
  const action = (target === $("search") ? SEARCH_KEYS : KEYS)[key];
  if (key === "/" && target !== $("search")) {
    event.preventDefault();
    $("search").select();
  } else if (action) {
    event.preventDefault();
    // A held key must not decide sentences unseen.
    if (!event.repeat || ![tick, noSource, save].includes(action)) act(action);
  }
});
for (const [id, action] of Object.entries(BUTTONS)) $(id).onclick = () => act(action);
$("sources").onclick = ({ target }) => {
  const row = target.closest(".row");
  if (row && getSelection().isCollapsed) act(() => { state.cursor = Number(row.dataset.index); tick(); });
};
$("search").oninput = () => { state.query = $("search").value; drawSources(); };
$("least").onchange = () => act(KEYS[$("least").value]);
$("file").onchange = async () => {
  const [file] = $("file").files, text = await file.text();
  $("file").value = "";
  act(() => resume(file.name, text));
};
addEventListener("storage", ({ key }) => {
  if (key === PLACE) return;
  for (const changed of key ? [key] : tasks.map((task) => task.key)) recall(changed);
  draw();
});
addEventListener("beforeunload", (event) => state.unstored.size && state.isUnsaved && event.preventDefault());

tasks.forEach(({ key }) => recall(key));
const lastPlace = stored(PLACE);
act(() => go(tasks.find(({ key }) => key === lastPlace) ?? firstOpen() ?? tasks[0]));
