// The controls, the sentences behind a position, the heat map and the cluster view.
// Every number comes from SQL; this file only looks them up.
const $ = (id) => document.getElementById(id);
const COLUMNS = ["position", "n", "mean", "sd", "low", "high", "rank", "chance"];
const MOST_LISTED = 200, MOST_HEAT_DOCUMENTS = 150, MOST_HEAT_POSITIONS = 60;
const sample = DATA.sample;
const fixed = (value) => value === null ? "" : String(Number(value.toFixed(3)));
const choice = () => Object.fromEntries(["policy", "axis", "set", "grouping"].map((id) => [id, $(id).value]));
const scores = ({ policy, set }) => sample.scores[policy]?.[set] ?? [];
const script = ({ variables, statement }) => `${variables}\n${statement.map((index) => DATA.steps[index]).join(",\n\n")};`;
const summaryText = (summary, index) => summary.sentences[index] ?? "";

// Sentences are numbered through the sample; links and scores refer to those numbers.
const sentences = [];
for (const cluster of sample.clusters) {
  for (const source of cluster.documents) {
    source.sentences = source.sentences.map((text, index) => {
      const sentence = { number: sentences.length, position: index + 1, text, source, cluster };
      sentences.push(sentence);
      return sentence;
    });
  }
}
const summariesOf = (cluster) => cluster.summaries.filter((summary) => summary.set === $("set").value);

function withRows(template, values, title) {
  const spec = structuredClone(template);
  spec.datasets = { rows: values };
  if (title) spec.title.text = title;
  return spec;
}

function showCurve() {
  const { policy, axis, set, grouping } = choice();
  const view = DATA.views[policy]?.[axis]?.[set]?.[grouping];
  $("sentences").replaceChildren(make("p", {}, "Click a point, or a position in the table, to list its sentences."));
  if (!view) {
    const command = `sentpos run ${policy} --axis ${axis} --summaries ${set}${grouping && ` --by ${grouping}`}`;
    $("curve").replaceChildren(make("p", { className: "notice" },
      "This view is not in the page: it has nothing to measure, or was left out to keep the page small. Run ",
      make("code", {}, command)));
    $("positions").replaceChildren();
    return;
  }
  const rows = view.groups.flatMap(([group, cells]) => cells.map(([place, ...values]) => (
    { group: grouping ? group ?? "(none)" : "all", raw: group, place, ...Object.fromEntries(COLUMNS.map((name, i) => [name, values[i]])) }
  ))).sort((a, b) => a.place - b.place);
  const spec = withRows(DATA.curveSpecs[`${axis}|${grouping ? 1 : 0}`], structuredClone(rows), DATA.policies[policy]);
  spec.params[0].value = [...new Set(rows.map((row) => row.group))].sort();
  spec.params[1].value = [...new Set(rows.map((row) => row.position))];
  spec.title.subtitle = [`${set} summaries${view.links ? `, ${view.links} links` : ""}${view.cut ? `; the first ${view.cut} positions` : ""}.`, ...spec.title.subtitle];
  const columns = grouping ? [grouping, ...COLUMNS] : COLUMNS;
  const values = (row) => [...(grouping ? [row.raw] : []), ...COLUMNS.map((name) => row[name])];
  const buttons = rows.map((row) => make("button", { type: "button", ariaPressed: "false", onclick: () => pick(row) }, String(row.position)));
  function pick({ place, group }) {
    const index = rows.findIndex((row) => row.place === place && row.group === group);
    if (index < 0) return;
    buttons.forEach((button, i) => { button.ariaPressed = String(i === index); });
    showSentences(rows[index]);
  }
  drawFigure($("curve"), `${policy}-${axis}`, { spec, sql: script(view), signature: view.signature, columns, rows: rows.map(values) }, pick);
  $("positions").replaceChildren(make("table", {},
    make("thead", {}, make("tr", {}, ...columns.map((name) => make("th", { scope: "col" }, name)))),
    make("tbody", {}, ...rows.map((row, index) => make("tr", {},
      ...(grouping ? [make("td", {}, row.group)] : []),
      make("td", {}, buttons[index]),
      ...COLUMNS.slice(1).map((name) => make("td", {}, fixed(row[name]))))))));
}

function showSentences(row) {
  const chosen = choice(), score = scores(chosen);
  const found = (sample.places[chosen.axis][row.place] ?? []).map((number) => sentences[number])
    .filter(({ number }) => (score[number] ?? null) !== null
      && (!chosen.grouping || sample.groups[chosen.grouping][number] === row.raw))
    .sort((a, b) => score[b.number] - score[a.number]);
  const item = (sentence) => make("li", {},
    make("button", { type: "button", onclick: () => openCluster(sentence) }, `${sentence.source.id}, sentence ${sentence.position}`),
    make("strong", {}, ` scores ${fixed(score[sentence.number])}`),
    make("p", {}, sentence.text ?? ""),
    make("ul", {}, ...summariesOf(sentence.cluster).flatMap((summary) => summary.links
      .filter(([, number]) => number === sentence.number)
      .map(([index]) => make("li", {}, make("span", { className: "tag" }, `S${index + 1} `), summaryText(summary, index))))));
  $("sentences").replaceChildren(
    make("h3", {}, `Position ${row.position}${chosen.grouping ? `, ${row.group}` : ""}: mean ${fixed(row.mean)}, n = ${row.n}`),
    make("p", {}, `${found.length} sentence${found.length === 1 ? "" : "s"}${sample.size < sample.of ? " in the sample" : ""}`
      + `${found.length > MOST_LISTED ? `; the first ${MOST_LISTED} are listed` : ""}, with the summary sentences they link to.`),
    make("ol", {}, ...found.slice(0, MOST_LISTED).map(item)));
  $("sentences").scrollTop = 0;
}

function showHeatMap() {
  const chosen = choice(), score = scores(chosen), source = sample.provenance[chosen.policy]?.[chosen.set];
  const scored = sentences.filter(({ number }) => (score[number] ?? null) !== null);
  if (!scored.length) return $("heat").replaceChildren();
  const documents = [...new Set(scored.map((sentence) => sentence.source))];
  const drawn = new Set(documents.slice(0, MOST_HEAT_DOCUMENTS));
  const values = scored.filter((sentence) => drawn.has(sentence.source) && sentence.position <= MOST_HEAT_POSITIONS)
    .map(({ source, position, number }) => ({ document: source.id, position, score: score[number], number }));
  const spec = withRows(DATA.heatSpec, values, `${DATA.policies[chosen.policy]}: documents by position`);
  spec.title.subtitle[0] += ` ${drawn.size} of n = ${documents.length} documents in the page${values.length < scored.length ? `, up to position ${MOST_HEAT_POSITIONS}` : ""}.`;
  drawFigure($("heat"), "heat-map", {
    spec,
    sql: script(source),
    signature: source.signature,
    columns: ["document_id", "position", "score"],
    rows: scored.map(({ source, position, number }) => [source.id, position, score[number]]),
  }, ({ number }) => number !== undefined && openCluster(sentences[number]));
}

function openCluster(sentence) {
  $("cluster-choice").value = sample.clusters.indexOf(sentence.cluster);
  const button = showCluster().get(sentence.number);
  button.click();
  button.focus();
}

function showCluster() {
  const cluster = sample.clusters[$("cluster-choice").value], buttons = new Map();
  if (!cluster) return buttons;
  const summaries = summariesOf(cluster), partners = new Map();
  const name = (count, index) => `S${summaries.length > 1 ? `${count + 1}.` : ""}${index + 1}`;
  summaries.forEach((summary, count) => summary.links.forEach(([index, number]) => {
    for (const [one, other] of [[name(count, index), number], [number, name(count, index)]]) {
      partners.set(one, [...partners.get(one) ?? [], other]);
    }
  }));
  function button(key, label, text, tags) {
    const mark = () => buttons.forEach((other, otherKey) => {
      const isPartner = partners.get(key)?.includes(otherKey) ?? false;
      other.classList.toggle("marked", otherKey === key || isPartner);
      other.ariaPressed = String(otherKey === key);
      if (isPartner) other.parentElement.scrollTop = other.offsetTop - other.parentElement.offsetTop - 120;
    });
    buttons.set(key, make("button", { type: "button", className: `sentence${partners.has(key) ? " linked" : ""}`, onclick: mark },
      make("strong", {}, `${label} `), text, make("span", { className: "tag" }, tags)));
    return buttons.get(key);
  }
  $("cluster-view").replaceChildren(
    make("div", {}, ...(summaries.length ? summaries : [null]).flatMap((summary, count) => summary ? [
      make("h3", {}, `${summary.set} ${summary.label ?? ""}`),
      ...summary.sentences.map((text, index) => button(name(count, index), name(count, index), text ?? "", "")),
    ] : [make("p", {}, "This cluster has no summary in the chosen set.")])),
    ...cluster.documents.map((source) => make("div", {},
      make("h3", {}, source.title ? `${source.id}: ${source.title}` : source.id),
      ...source.sentences.map((sentence) => button(sentence.number, sentence.position, sentence.text ?? "",
        partners.has(sentence.number) ? ` ← ${partners.get(sentence.number).join(", ")}` : "")))));
  return buttons;
}

const fill = (id, options) => $(id).append(...options.map(([value, label]) => make("option", { value }, label)));
fill("policy", Object.keys(DATA.policies).map((name) => [name, name]));
fill("axis", DATA.axes.map((name) => [name, name]));
$("axis").value = DATA.firstAxis;
fill("set", DATA.sets.map((name) => [name, name]));
fill("grouping", [["", "none"], ...DATA.groupings.map((name) => [name, name])]);
fill("cluster-choice", sample.clusters.map((cluster, index) => [index, cluster.id]));
for (const id of ["policy", "axis", "set", "grouping"]) $(id).addEventListener("change", showCurve);
for (const id of ["policy", "set"]) $(id).addEventListener("change", showHeatMap);
for (const id of ["set", "cluster-choice"]) $(id).addEventListener("change", showCluster);
showCurve();
showHeatMap();
showCluster();
