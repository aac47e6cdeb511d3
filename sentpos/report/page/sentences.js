// The sentences behind the chosen position: all that the page holds, in the corpus's order.
function explain(view, found) {
  const documents = new Set(found.map((sentence) => sentence.source)).size;
  const scoring = found.filter((sentence) => scoreOf(view, sentence) > 0).length;
  const isSample = sample.size < sample.of, placed = Object.values(sample.places[view.axis]).flat();
  const { method } = setNamed(view.set);
  const hasSeveral = found.some(({ cluster }) => summariesOf(cluster, view.set).length > 1);
  return [
    isSample
      ? `The mean is over the whole corpus. The list is from a random sample of ${sample.size} of its ${sample.of} clusters, drawn without regard to scores:`
      : "All are listed:",
    `${counted(found.length, "sentence")} of ${counted(documents, "document")}, ${scoring} with a score above 0.`,
    `n counts documents${found.length > documents ? ", and each gives the mean of its sentences here" : ""}.`,
    new Set(placed).size < placed.length && "A sentence that lies across two bins counts in each by its share there.",
    hasSeveral && "A score is the mean over the set's summaries of that document.",
    method && `Under each are the summary sentences with ${method} links to it.`,
  ].filter(Boolean).join(" ");
}

function showSentences({ view, row }) {
  $("chosen").textContent = row ? `Position ${row.position}${view.by && `, ${row.group}`}: mean ${fixed(row.mean)}, n = ${row.n}` : "";
  $("listed").replaceChildren();
  $("explanation").textContent = "Click the chart, or a position in the table, to list its sentences.";
  if (!row) return;
  const found = (sample.places[view.axis][row.place] ?? []).map((number) => sentences[number])
    .filter((sentence) => scoreOf(view, sentence) !== null && (!view.by || sample.groups[view.by][sentence.number] === row.value));
  const clusters = [...new Set(found.map((sentence) => sentence.cluster))];
  const links = Map.groupBy(clusters.flatMap((cluster) => linksOf(cluster, view.set)), (link) => link.to);
  $("explanation").textContent = explain(view, found);
  for (const sentence of found) {
    const score = scoreOf(view, sentence);
    $("listed").append(make("li", { className: score > 0 ? "scoring" : "" },
      make("button", { type: "button", onclick: () => openSentence(sentence) }, sourceName(sentence)),
      make("strong", {}, ` scores ${fixed(score)}`),
      make("p", {}, sentence.text ?? ""),
      make("ul", {}, ...(links.get(sentence) ?? []).map(({ from }) => (
        make("li", {}, make("span", { className: "tag" }, `S${from.place} `), from.text ?? ""))))));
  }
  setTabStop($("listed"));
  $("listed").scrollTop = 0;
}

moveByArrows($("listed"));
watch([...MENUS, "position", "group"], showSentences);
