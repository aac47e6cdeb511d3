// The annotator's decisions, in the browser's storage and in the saved file.
// A decision is a list of source sentences: an empty one is "no source", and none is "not done".
const PREFIX = "sentpos-audit:", PLACE = `${PREFIX}place`;
const clusters = DATA.clusters;

// A task is a summary sentence. Its key has the summary's hash, so work never meets another text,
// and each is stored by itself, so that two tabs do not overwrite each other.
for (const [index, cluster] of clusters.entries()) {
  cluster.number = index + 1;
  for (const source of cluster.documents) {
    source.sentences.forEach((sentence, n) => Object.assign(sentence, { source, position: n + 1 }));
  }
  for (const summary of cluster.summaries) {
    summary.documents = cluster.documents.filter(({ id }) => summary.of === null || summary.of === id);
    summary.sentences.forEach((task, n) => Object.assign(task, { cluster, summary, position: n + 1, key: `${PREFIX}${summary.hash}:${n + 1}` }));
  }
  cluster.tasks = cluster.summaries.flatMap((summary) => summary.sentences);
}
const tasks = clusters.flatMap((cluster) => cluster.tasks);
const sourcesOf = (summary) => summary.sources ??= summary.documents.flatMap((source) => source.sentences);

const state = {
  decisions: new Map(), // by task key: indexes into the summary's sources
  unstored: new Set(), // keys that the browser refused, whose decisions live only in this tab
  isUnsaved: false, // whether anything changed since the last file
  task: tasks[0],
  cursor: 0,
  query: "",
  least: 1, // the shared stems that a sentence needs for a jump to stop at it
};
const decision = (task) => state.decisions.get(task.key);

function stored(key) {
  try { return JSON.parse(localStorage.getItem(key)); } catch { return null; }
}

function store(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    state.unstored.delete(key);
  } catch {
    state.unstored.add(key);
  }
}

// Take up what another tab or an earlier visit has stored.
function recall(key) {
  if (state.unstored.has(key)) return;
  const value = stored(key);
  state.decisions.set(key, Array.isArray(value) ? value : undefined);
}

function decide(task, links) {
  state.decisions.set(task.key, links?.toSorted((a, b) => a - b));
  state.isUnsaved = true;
  store(task.key, decision(task));
}

// The status of each of a run of clusters or summaries, given as lists of tasks.
function statuses(groups) {
  const counts = groups.map((group) => group.filter(decision).length), last = counts.findLastIndex(Boolean);
  return counts.map((count, n) => count === groups[n].length ? "done" : n < last ? "skipped" : count ? "begun" : "waiting");
}

function fileRows() {
  return tasks.filter(decision).flatMap((task) => {
    const row = { cluster_id: task.cluster.id, audit_hash: task.summary.hash, summary_position: task.position };
    const linked = decision(task).map((index) => sourcesOf(task.summary)[index]);
    if (!linked.length) return [{ ...row, verdict: "no source", document_id: null, position: null }];
    return linked.map(({ source, position }) => ({ ...row, verdict: "linked", document_id: source.id, position }));
  });
}

// A saved file's decisions by task, and how many of its summaries this page lacks. Throws on any other file.
function readRows(rows) {
  const summaries = new Map(tasks.map(({ summary }) => [summary.hash, summary]));
  const found = new Map(), foreign = new Set();
  for (const row of rows) {
    const summary = summaries.get(row.audit_hash);
    if (typeof row.audit_hash !== "string") throw new Error("a row names no summary");
    if (!summary) {
      foreign.add(row.audit_hash);
      continue;
    }
    const task = summary.sentences[row.summary_position - 1];
    const index = sourcesOf(summary).findIndex(({ source, position }) => position === row.position && source.id === row.document_id);
    if (!task || row.verdict !== (index < 0 ? "no source" : "linked")) throw new Error("a row names no sentence");
    found.set(task, [...new Set([...found.get(task) ?? [], ...index < 0 ? [] : [index]])].sort((a, b) => a - b));
  }
  return { found, foreign: foreign.size };
}
