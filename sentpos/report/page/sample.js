// The page's data, indexed. Every number comes from SQL; the scripts only look them up.
const sample = DATA.sample;
const fixed = (value) => value === null ? "" : String(Number(value.toFixed(3)));
const joined = (steps) => steps.map((index) => DATA.steps[index]).join("");
const citation = ({ sql, signature }) => ({ sql: joined(sql), signature: joined(signature) });
const setNamed = (name) => DATA.sets.find((set) => set.name === name);

// Sentences are numbered through the sample; links and scores refer to those numbers.
const sentences = [];
for (const cluster of sample.clusters) {
  for (const source of cluster.documents) {
    source.sentences = source.sentences.map((text, index) => {
      const position = index + 1;
      const sentence = { number: sentences.length, key: `${source.id}:${position}`, position, text, source, cluster };
      sentences.push(sentence);
      return sentence;
    });
  }
  for (const summary of cluster.summaries) {
    const peers = summariesOf(cluster, summary.set);
    summary.sentences = summary.sentences.map((text, index) => {
      const place = `${peers.length > 1 ? `${peers.indexOf(summary) + 1}.` : ""}${index + 1}`;
      return { key: `${summary.set}:S${place}`, place, text, summary };
    });
  }
}

function summariesOf(cluster, set) {
  return cluster.summaries.filter((summary) => summary.set === set);
}

const linksOf = (cluster, set) => summariesOf(cluster, set).flatMap((summary) => summary.links
  .map(([index, number, types]) => ({ from: summary.sentences[index], to: sentences[number], types: types ?? [] })));

// A sentence's score in a view, or null where it has none.
const scoreOf = ({ policy, set }, { number }) => sample.scores[policy][set][number];

const rowsOf = (view) => view.rows ??= view.groups.flatMap(([value, cells]) => cells.map(
  ([place, position, n, mean, sd, low, high, rank, chance]) => (
    { group: view.by ? value ?? "(none)" : "", value, place, position, n, mean, sd, low, high, rank, chance }),
)).sort((a, b) => a.place - b.place);
