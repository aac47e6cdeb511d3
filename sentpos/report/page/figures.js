// Draw a chart with its SQL, signature and downloads. Corpus text only ever becomes text nodes.
const DATA = JSON.parse(document.getElementById("data").textContent);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function csv(columns, rows) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    // A spreadsheet would run text that starts like a formula.
    const isFormula = /^'*(\s*[=+\-@]|[\t\r])/.test(value) && !/^[-+]?[0-9.]+$/.test(value);
    return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
  };
  return [columns, ...rows].map((row) => row.map(cell).join(",")).join("\n") + "\n";
}

async function drawFigure(figure, name, { spec, sql, signature, columns, rows }, onClick) {
  const picture = make("div", { className: "picture" });
  const drawing = vegaEmbed(picture, spec, { renderer: "svg", actions: false });
  const download = (label, extension, address) => make("button", {
    type: "button",
    onclick: async () => make("a", { href: await address(), download: `${name}.${extension}` }).click(),
  }, label);
  const image = async (format) => (await drawing).view.toImageURL(format, 2);
  const data = () => URL.createObjectURL(new Blob([csv(columns, rows)], { type: "text/csv" }));
  const provenance = make("details", { open: Boolean(figure.querySelector("details[open]")) },
    make("summary", {}, "SQL and signature"),
    make("p", { className: "signature" }, signature),
    make("pre", { tabIndex: 0 }, sql));
  figure.drawing?.then((earlier) => earlier.finalize());
  figure.drawing = drawing;
  figure.replaceChildren(picture, make("figcaption", {},
    download("Download SVG", "svg", () => image("svg")),
    download("Download PNG", "png", () => image("png")),
    download("Download CSV", "csv", data),
    provenance));
  const { view } = await drawing;
  if (onClick) view.addEventListener("click", (_, item) => item?.datum && onClick(item.datum));
}

for (const figure of document.querySelectorAll("[data-figure]")) {
  drawFigure(figure, figure.dataset.figure, DATA.figures[figure.dataset.figure]);
}
