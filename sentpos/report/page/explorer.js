// The explorer's menus, its curve, and the table of positions.
const COLUMNS = ["position", "n", "mean", "sd", "low", "high", "rank", "chance"];
const BEST = 5; // positions that are named under the table
const FEWEST = 10; // documents at a position that is so named
const ON_A_POINT = 8; // pixels

const inLines = (text, letters) => text.match(new RegExp(`\\S.{0,${letters - 1}}(?=\\s|$)|\\S+`, "g"));

// What a view rests on.
function basis({ set, links }) {
  const { size, examined, hasAudit, isShuffled } = setNamed(set);
  const order = isShuffled ? " They summarize shuffled copies, and these are the sentences’ original positions, which hide a preference for where they were shown." : "";
  if (!links) return `${set} summaries.${order}`;
  return `${set} summaries, ${links} links${hasAudit ? ", not corrected by the audit" : ""}`
    + `${examined < size ? `, which cover ${examined} of the ${size} summaries` : ""}.${order}`;
}

function showMenus({ state }) {
  for (const name of MENUS) {
    const near = DATA.views.filter((view) => MENUS.every((other) => other === name || view[other] === state[other]));
    fillMenu($(name), DATA.menus[name], state[name], (value) => near.some((view) => view[name] === value));
  }
  $("left-out").hidden = !document.querySelector("#explorer option:disabled");
}

function showCurve({ view }) {
  const { policy, axis, set, links, by } = view, rows = rowsOf(view), { purpose, unit } = DATA.policies[policy];
  const templates = DATA.curveSpecs[`${DATA.axes[axis].scale}|${by ? 1 : 0}`];
  const values = {
    groups: [...new Set(rows.map((row) => row.group))].sort(),
    labels: [...new Set(rows.map((row) => row.position))],
  };
  const titled = (size) => {
    const titles = { UNIT: inLines(unit, 30), AXIS: inLines(DATA.axes[axis].title, size === "page" ? 100 : 45) };
    return JSON.parse(JSON.stringify(templates[size]), (key, value) => (key === "title" && titles[value?.[0]]) || value);
  };
  const columns = by ? [by, ...COLUMNS] : COLUMNS;
  const caption = `${purpose}${by && `, by ${by}`}: ${basis(view)}${view.cut ? ` Only the first ${view.cut} positions are in the page.` : ""}`;
  showFigure($("curve"), {
    names: [policy, axis, set, links, by && `by-${by}`, view.cut && `first-${view.cut}`],
    spec: (size) => ({
      ...titled(size),
      datasets: { rows },
      description: `${caption} ${templates[size].description}`,
      params: templates[size].params.map(({ name }) => ({ name, value: values[name] })),
    }),
    ...citation(view),
    columns,
    rows: rows.map((row) => [...(by ? [row.value] : []), ...COLUMNS.map((name) => row[name])]),
  });
  $("positions").replaceChildren(make("table", {},
    make("thead", {}, make("tr", {}, ...columns.map((name) => make("th", { scope: "col" }, name)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {},
      ...(by ? [make("td", {}, row.group)] : []),
      make("td", {}, make("button", { type: "button", row, onclick: () => openPosition(row) }, String(row.position))),
      ...COLUMNS.slice(1).map((name) => make("td", {}, fixed(row[name]))))))));
  const best = (group) => `${group && `${group}: `}${rows.filter((row) => row.group === group && row.rank <= BEST && row.mean && row.n >= FEWEST)
    .sort((a, b) => a.rank - b.rank).map((row) => row.position).join(" · ") || "too few documents"}`;
  $("best").textContent = `The best positions in this view, by rank: ${values.groups.map(best).join("; ")}.`;
}

const pick = ({ position, group }, how) => go({ position: String(position), group, section: "explorer" }, how);

function openPosition(row) {
  pick(row);
  // On a narrow screen the list is not beside the chart.
  const { top } = $("sentences").getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.7) $("sentences").scrollIntoView({ block: "nearest" });
}

// Lines and bands know only their first row, so a click is placed by where the points are.
function clickCurve({ target, clientX, clientY }) {
  if (!target.closest("svg") || target.closest(".role-legend")) return;
  const points = marksIn($("curve"), "symbol").map((mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    const across = Math.abs(x + width / 2 - clientX);
    return { mark, across: Math.round(across), distance: Math.hypot(across, y + height / 2 - clientY) };
  }).sort((a, b) => a.distance - b.distance);
  if (points[0]?.distance > ON_A_POINT) points.sort((a, b) => a.across - b.across);
  if (points.length) openPosition(datumOf(points[0].mark));
}

function markPosition({ row }) {
  const isChosen = (other) => other.place === row?.place && other.group === row?.group;
  for (const mark of marksIn($("curve"), "symbol")) mark.toggleAttribute("data-chosen", isChosen(datumOf(mark)));
  const buttons = [...$("positions").querySelectorAll("button")], chosen = buttons.find((button) => isChosen(button.row));
  for (const button of buttons) button.ariaPressed = String(button === chosen);
  setTabStop($("positions"), chosen);
  if (chosen) scrollWithin($("positions"), chosen);
}

// A position means another thing on another axis, and a group under another grouping.
const CLEARS = { set: { first: "", second: "", sentence: "" }, axis: { position: "", group: "" }, by: { group: "" } };
for (const name of MENUS) $(name).onchange = () => go({ ...CLEARS[name], [name]: $(name).value, section: "explorer" });
$("curve").querySelector(".picture").onclick = clickCurve;
$("curve").afterDrawing = () => markPosition(current());
moveByArrows($("positions"), (button) => pick(button.row, { passing: Boolean(current().row) }));
watch(MENUS, showMenus);
watch(MENUS, showCurve);
watch([...MENUS, "position", "group"], markPosition);
