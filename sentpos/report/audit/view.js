// Draw the state. Corpus text only ever becomes text nodes.
const BLOCK = 50; // sentences
const shown = { rows: [], marked: new Set(), matches: [] }; // what the source pane holds, to redraw only what changed

// Without case and accents, and of the same length, so that offsets hold.
const fold = (text) => text.replace(/[A-Z]|[^\0-\x7f]/gu, (character) => {
  const plain = character.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize().toLowerCase();
  return plain.length === character.length ? plain : character;
});

function foundIn(sentence, query) {
  const text = sentence.folded ??= fold(sentence.text), spans = [];
  for (let at = text.indexOf(query); at >= 0; at = text.indexOf(query, at + query.length)) spans.push([at, at + query.length]);
  return spans;
}

// Spans may overlap, as the character pairs of Chinese do.
function marked(text, spans, className = "") {
  const pieces = [];
  let at = 0;
  for (const [start, end] of spans) {
    if (end <= at) continue;
    pieces.push(text.slice(at, Math.max(start, at)), make("mark", { className }, text.slice(Math.max(start, at), end)));
    at = end;
  }
  return [...pieces, text.slice(at)];
}

function drawStrip(nav, noun, groups) {
  if (nav.children.length !== groups.length) nav.replaceChildren(...groups.map((_, n) => make("button", { type: "button", tabIndex: -1 }, n + 1)));
  const all = statuses(groups);
  all.forEach((status, n) => {
    const label = `${noun} ${n + 1}: ${status}`, isCurrent = groups[n].includes(state.task);
    Object.assign(nav.children[n], {
      className: status, title: label, ariaLabel: label, ariaCurrent: String(isCurrent),
      onclick: () => act(() => go(groups[n].find((task) => !decision(task)) ?? groups[n][0])),
    });
  });
  nav.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest", inline: "nearest" });
  return all;
}

function drawProgress() {
  const { cluster, summary } = state.task;
  const all = drawStrip($("clusters"), "Cluster", clusters.map(({ tasks }) => tasks));
  drawStrip($("summaries"), "Summary", cluster.summaries.map(({ sentences }) => sentences));
  $("summaries").hidden = cluster.summaries.length === 1;
  $("progress").textContent = `${all.filter((status) => status === "done").length} of ${counted(all.length, "cluster")} done`;
  $("place").textContent = `Cluster ${cluster.number}, summary ${cluster.summaries.indexOf(summary) + 1} of ${cluster.summaries.length}`;
  $("gap").textContent = gap(all);
  $("gap").hidden = !$("gap").textContent;
  $("storage").hidden = !state.unstored.size;
}

function gap(all = statuses(clusters.map(({ tasks }) => tasks))) {
  const skipped = all.flatMap((status, n) => status === "skipped" ? [n + 1] : []);
  if (!skipped.length) return "";
  const listed = skipped.slice(0, 8).join(", ") + (skipped.length > 8 ? ` and ${skipped.length - 8} more` : "");
  return `There is a gap: finish cluster${skipped.length > 1 ? "s" : ""} ${listed}, or the later ones are no random sample.`;
}

function drawSummary() {
  const { summary } = state.task, sources = sourcesOf(summary);
  const link = (task, index) => {
    const { source, position } = sources[index];
    const label = summary.documents.length > 1 ? `${summary.documents.indexOf(source) + 1}:${position}` : position;
    const onclick = (event) => {
      event.stopPropagation();
      act(() => { go(task); state.cursor = index; });
    };
    return make("button", { type: "button", onclick }, label);
  };
  $("summary").replaceChildren(...summary.sentences.map((task) => {
    const links = decision(task), isCurrent = task === state.task;
    return make("li", { ariaCurrent: String(isCurrent), onclick: () => act(() => go(task)) },
      make("div", { dir: "auto", lang: DATA.language }, ...marked(task.text, isCurrent ? task.words : [])),
      make("small", { className: links ? "tag" : "open" }, !links ? "not done" : links.length ? "linked to" : "no source",
        ...(links ?? []).map((index) => link(task, index))));
  }));
  $("summary").children[state.task.position - 1].scrollIntoView({ block: "nearest" });
  $("none").ariaPressed = String(decision(state.task)?.length === 0);
}

function drawDocuments(documents) {
  shown.rows = [];
  $("sources").replaceChildren(...documents.flatMap(({ id, title, sentences }, n) => {
    const blocks = [];
    for (const { text, position } of sentences) {
      const index = shown.rows.length;
      const row = make("div", { id: `row-${index}`, className: "row", role: "option", ariaSelected: "false" },
        make("span", { dir: "auto", lang: DATA.language }, text));
      Object.assign(row.dataset, { index, position });
      if ((position - 1) % BLOCK === 0) blocks.push(make("div", { className: "block" }));
      blocks.at(-1).append(row);
      shown.rows.push(row);
    }
    const name = documents.length > 1 ? `Document ${n + 1} of ${documents.length}: ` : "";
    return [make("h3", {}, name, make("bdi", {}, title ?? id)), ...blocks];
  }));
  $("sources").scrollTop = 0;
}

function drawHighlights() {
  const stems = new Set(state.task.words.map(([, , stem]) => stem)), query = fold(state.query.trim().normalize());
  const before = shown.marked;
  Object.assign(shown, { marked: new Set(), matches: [] });
  sourcesOf(state.task.summary).forEach((sentence, index) => {
    const spans = query ? foundIn(sentence, query) : sentence.words.filter(([, , stem]) => stems.has(stem));
    if (spans.length) shown.marked.add(index);
    if (query ? spans.length : new Set(spans.map(([, , stem]) => stem)).size >= state.least) shown.matches.push(index);
    if (spans.length || before.has(index)) shown.rows[index].firstChild.replaceChildren(...marked(sentence.text, spans, query && "found"));
  });
}

function drawSources() {
  const { task, cursor, query, least } = state, pane = $("sources");
  if (!sameSources(shown.summary, task.summary)) drawDocuments(task.summary.documents);
  const highlights = [task.key, query, least].join("\n");
  if (shown.highlights !== highlights) drawHighlights();
  Object.assign(shown, { summary: task.summary, highlights });
  for (const row of pane.querySelectorAll("[aria-selected=true]")) row.ariaSelected = "false";
  for (const index of decision(task) ?? []) shown.rows[index].ariaSelected = "true";
  const row = shown.rows[cursor];
  if (shown.cursor !== row) {
    shown.cursor?.classList.remove("cursor");
    row.classList.add("cursor");
    pane.setAttribute("aria-activedescendant", row.id);
    shown.cursor = row;
  }
  const place = shown.matches.indexOf(cursor) + 1;
  const kind = query.trim() ? "found" : least > 1 ? `with ${least}+` : "highlighted";
  $("matches").textContent = `${place ? `${place} of ` : ""}${shown.matches.length} ${kind}`;
  $("least").value = least;
  if ($("search").value !== query) $("search").value = query;
}

const sameSources = (one, other) => one?.documents[0] === other.documents[0] && one.documents.length === other.documents.length;

function draw() {
  drawProgress();
  drawSummary();
  drawSources();
}
