// The scores of the sample's sentences, as documents by position.
const MOST_HEAT_DOCUMENTS = 150, MOST_HEAT_POSITIONS = 60;

function showHeatMap({ view }) {
  const { policy, set, links } = view;
  const scored = sentences.filter((sentence) => scoreOf(view, sentence) !== null);
  const documents = [...new Set(scored.map((sentence) => sentence.source))];
  const drawn = new Set(documents.slice(0, MOST_HEAT_DOCUMENTS));
  const rows = scored.filter((sentence) => drawn.has(sentence.source) && sentence.position <= MOST_HEAT_POSITIONS)
    .map((sentence) => ({ document: sentence.source.id, position: sentence.position, score: scoreOf(view, sentence), number: sentence.number }));
  const isCut = scored.some((sentence) => drawn.has(sentence.source) && sentence.position > MOST_HEAT_POSITIONS);
  const description = `${DATA.policies[policy].purpose}: ${basis(view)} ${DATA.heatSpecs.page.description} `
    + `It has ${drawn.size} of the ${counted(documents.length, "scored document")} in the page`
    + `${isCut ? `, and only their first ${MOST_HEAT_POSITIONS} sentences` : ""}. It follows the menus of policy and set alone.`;
  showFigure($("heat"), {
    names: ["heat-map", policy, set, links],
    spec: (size) => ({ ...DATA.heatSpecs[size], datasets: { rows }, description }),
    ...citation(sample.provenance[policy][set]),
    columns: ["document_id", "position", "score"],
    rows: scored.map((sentence) => [sentence.source.id, sentence.position, scoreOf(view, sentence)]),
  });
}

$("heat").onclick = ({ target }) => {
  if (marksIn($("heat"), "rect").includes(target)) openSentence(sentences[datumOf(target).number]);
};
watch(["policy", "set"], showHeatMap);
