// Draw a chart in the layout that fits, with its caption, SQL, signature and downloads.
const figures = [...document.querySelectorAll("figure")];
const LEAST_FOR_PAGE = 570; // pixels, under which the type of a page's layout would be too small
const sizeOf = (figure) => figure.clientWidth < LEAST_FOR_PAGE ? "column" : "page";

function csv(columns, rows) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    // A spreadsheet would run text that starts like a formula.
    const isFormula = /^'*(\s*[=+\-@]|[\t\r])/.test(value) && !/^[-+]?[0-9.]+$/.test(value);
    return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
  };
  return [columns, ...rows].map((row) => row.map(cell).join(",")).join("\n") + "\n";
}

// `spec` gives the chart for a size, with its caption as the description. `names` tell its files from others.
function showFigure(figure, { names, spec, sql, signature, columns, rows }) {
  figure.querySelector(".signature").textContent = signature;
  figure.querySelector("pre").textContent = sql;
  const file = [DATA.corpus, ...names].filter(Boolean).map((name) => name.replace(/[^\p{L}\p{N}.+-]/gu, "-")).join("_");
  for (const button of figure.querySelectorAll("[data-format]")) {
    const format = button.dataset.format;
    button.onclick = async () => {
      const href = format === "csv"
        ? URL.createObjectURL(new Blob([csv(columns, rows)], { type: "text/csv" }))
        : await (await figure.drawing).view.toImageURL(format, format === "png" ? 4 : 1);
      make("a", { href, download: `${file}.${format}` }).click();
    };
  }
  figure.spec = spec;
  drawChart(figure);
}

async function drawChart(figure) {
  const size = figure.dataset.size = sizeOf(figure), spec = structuredClone(figure.spec(size)), holder = make("div");
  figure.querySelector(".caption").replaceChildren(make("strong", {}, `Figure ${figures.indexOf(figure) + 1}. `), spec.description);
  figure.ariaBusy = "true";
  figure.drawing?.then((earlier) => earlier.finalize());
  const drawing = figure.drawing = vegaEmbed(holder, spec, { renderer: "svg", actions: false });
  await drawing;
  if (figure.drawing !== drawing) return;
  // On paper, a unit of the chart is a point.
  holder.style.setProperty("--units", holder.querySelector("svg").getAttribute("width"));
  figure.querySelector(".picture").replaceChildren(holder);
  figure.afterDrawing?.();
  figure.ariaBusy = "false";
}

const marksIn = (figure, kind) => [...figure.querySelectorAll(`.mark-${kind}.role-mark path`)];
const datumOf = (mark) => mark.__data__.datum;

addEventListener("resize", () => {
  if (matchMedia("print").matches) return;
  for (const figure of figures) if (figure.spec && figure.dataset.size !== sizeOf(figure)) drawChart(figure);
});

for (const figure of document.querySelectorAll("[data-figure]")) {
  const { specs, datasets, ...rest } = DATA.figures[figure.dataset.figure];
  const spec = (size) => ({ ...specs[size], datasets });
  showFigure(figure, { names: [figure.dataset.figure], spec, ...rest });
}

for (const button of document.querySelectorAll(".copy")) {
  const sql = button.closest("details").querySelector("pre"), status = button.nextElementSibling;
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(sql.textContent);
      status.textContent = "Copied.";
    } catch {
      getSelection().selectAllChildren(sql);
      status.textContent = "The browser would not copy it. It is selected for you to copy.";
    }
  };
  button.onblur = () => { status.textContent = ""; };
}
