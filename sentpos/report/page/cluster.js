// One cluster's summaries, of one set or two, beside its documents.
const buttons = new Map(); // of the sentences shown, by key
const documentName = (id) => /^\d+$/.test(id) ? `Document ${id}` : id;
const sourceName = ({ source, position }) => `${documentName(source.id)}, sentence ${position}`;
const summaryName = ({ summary, place }, state) => `${summary.set === state.first ? "S" : "T"}${place}`;
const shownSets = ({ first, second }) => [first, second].filter(Boolean);
const shownLinks = ({ cluster, state }) => shownSets(state).flatMap((set) => linksOf(cluster, set));

function openSentence(sentence) {
  const { state } = current(), second = state.second === state.set ? state.first : state.second;
  go({ cluster: sentence.cluster.id, first: state.set, second, sentence: sentence.key, section: "cluster" });
  toSection();
  buttons.get(sentence.key).focus();
}

function sentenceButton(sentence, name, tag, className) {
  const onclick = () => {
    go({ sentence: sentence.key, section: "cluster" });
    buttons.get(sentence.key).focus();
  };
  buttons.set(sentence.key, make("button", { type: "button", className: `sentence ${className}`, onclick },
    make("strong", {}, `${name} `), sentence.text ?? "", make("span", { className: "tag" }, tag && ` ${tag}`)));
  return buttons.get(sentence.key);
}

// The heading stands outside the part that scrolls.
function column(heading, note, children) {
  const body = make("div", { className: "lines" });
  for (const child of children) body.append(child);
  moveByArrows(body);
  return make("div", { className: "column" }, make("h3", {}, heading), make("p", {}, note), body);
}

function summaryColumn(set, { cluster, state }) {
  const summaries = summariesOf(cluster, set), { method } = setNamed(set);
  const sources = Map.groupBy(linksOf(cluster, set), (link) => link.from);
  const line = (sentence) => {
    const count = sources.get(sentence)?.length, name = summaryName(sentence, state);
    if (count) return sentenceButton(sentence, name, `→\u00a0${counted(count, "source")}`, "linked");
    return sentence.summary.isUnexamined
      ? sentenceButton(sentence, name, "not examined", "unexamined")
      : sentenceButton(sentence, name, "no source found", "sourceless");
  };
  const heading = ({ label, document }, index) => (
    [summaries.length > 1 && `Summary ${index + 1}`, label, document && `of ${documentName(document)}`].filter(Boolean).join(", "));
  const note = !summaries.length ? "This set has no summary of this cluster." : method ? `${method} links` : "This set has no links.";
  return column(set, note, summaries.flatMap((summary, index) => [make("h4", {}, heading(summary, index)), ...summary.sentences.map(line)]));
}

function sourceColumn(source, users, state) {
  const linked = source.sentences.filter((sentence) => users.has(sentence));
  const isExamined = source.sentences[0].cluster.summaries.some((summary) => shownSets(state).includes(summary.set)
    && !summary.isUnexamined && (summary.document ?? source.id) === source.id);
  const note = isExamined ? `${linked.length} of ${counted(source.sentences.length, "sentence")} linked` : "No summary of it was examined for links.";
  return column([documentName(source.id), source.title].filter(Boolean).join(": "), note, source.sentences.map((sentence) => {
    const names = users.get(sentence)?.map((link) => summaryName(link.from, state));
    return sentenceButton(sentence, sentence.position, names ? `←\u00a0${names.join(", ")}` : "", names ? "linked" : "unused");
  }));
}

function showCluster(now) {
  const { state, cluster } = now, sets = DATA.sets.map((set) => set.name);
  const isHere = (set) => summariesOf(cluster, set).length > 0;
  const byId = new Map(sample.clusters.map((one) => [one.id, one]));
  fillMenu($("cluster-choice"), [...byId.keys()], state.cluster, () => true,
    (id) => summariesOf(byId.get(id), state.first).length ? id : `${id} (no summary in this set)`);
  fillMenu($("first"), sets, state.first, (set) => set !== state.second && isHere(set));
  fillMenu($("second"), ["", ...sets], state.second, (set) => !set || (set !== state.first && isHere(set)));
  const users = Map.groupBy(shownLinks(now), (link) => link.to);
  buttons.clear();
  $("cluster-view").replaceChildren(
    ...shownSets(state).map((set) => summaryColumn(set, now)),
    ...cluster.documents.map((source) => sourceColumn(source, users, state)));
}

// Under the chosen sentence stand all that it is linked to, each a way to its place.
function showLinks(now) {
  const { state } = now, chosen = buttons.get(state.sentence);
  const partners = shownLinks(now).flatMap(({ from, to, types }) => (
    from.key === state.sentence ? [{ ...to, name: sourceName(to), types }]
      : to.key === state.sentence ? [{ ...from, name: summaryName(from, state), types }] : []));
  for (const [key, button] of buttons) {
    button.classList.toggle("marked", button === chosen || partners.some((partner) => partner.key === key));
    button.ariaPressed = String(button === chosen);
  }
  $("partners")?.remove();
  if (partners.length) {
    chosen.after(make("ul", { id: "partners" }, ...partners.map(({ key, name, text, types }) => make("li", {},
      make("button", { type: "button", onclick: buttons.get(key).onclick }, name), ` ${text ?? ""} `,
      make("em", {}, types.map((type) => DATA.linkTypes[type] ? `${DATA.linkTypes[type]} (${type})` : type).join("; "))))));
  }
  for (const lines of $("cluster-view").querySelectorAll(".lines")) {
    const marked = lines.querySelector(".marked");
    setTabStop(lines, marked);
    if (marked) scrollWithin(lines, marked, lines.querySelector("#partners") ?? marked);
  }
}

for (const [id, name] of [["cluster-choice", "cluster"], ["first", "first"], ["second", "second"]]) {
  $(id).onchange = () => go({ [name]: $(id).value, sentence: "", section: "cluster" });
}
// No cluster is in the page if each alone is too large for it.
if (sample.size) {
  watch(["cluster", "first", "second"], showCluster);
  watch(["cluster", "first", "second", "sentence"], showLinks);
}
