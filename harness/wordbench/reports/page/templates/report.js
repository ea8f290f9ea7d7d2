const MOST_SVG_POINTS = 1500;

async function draw(figure) {
  const place = figure.querySelector(".chart");
  const width = place.clientWidth;
  if (!width || figure.dataset.width === String(width)) return;
  const spec = JSON.parse(figure.querySelector("script").textContent);
  const longest = spec.data.values.reduce((most, p) => Math.max(most, p.group?.length ?? 0), 0);
  spec.config.legend.columns = Math.max(1, Math.floor((width - 50) / (6 * longest + 30)));
  figure.embedded?.finalize();
  figure.embedded = await vegaEmbed(
    place,
    { ...spec, width, autosize: { type: "fit-x", contains: "padding" } },
    {
      mode: "vega-lite",
      renderer: spec.data.values.length > MOST_SVG_POINTS ? "canvas" : "svg",
      actions: { export: true, source: false, compiled: false, editor: false },
      downloadFileName: spec.title.text,
      scaleFactor: { png: 2 },
    },
  );
  figure.dataset.width = width;
}

// One at a time, so that the page answers while a long report is drawn.
let drawing = Promise.resolve();
function drawVisible() {
  for (const figure of document.querySelectorAll(".charts:not([hidden]) figure")) {
    drawing = drawing
      .then(() => draw(figure))
      .catch(console.error)
      .then(() => new Promise(setTimeout));
  }
}

for (const chooser of document.querySelectorAll(".chooser")) {
  chooser.querySelector("select").addEventListener("change", ({ target }) => {
    chooser.querySelectorAll(".charts").forEach((charts, number) => {
      charts.hidden = number !== target.selectedIndex;
    });
    drawVisible();
  });
}

function sortBy(heading) {
  const other = { ascending: "descending", descending: "ascending" };
  const order = other[heading.ariaSort] ?? heading.dataset.first;
  for (const each of heading.parentElement.cells) each.ariaSort = each === heading ? order : null;
  const sign = order === "ascending" ? 1 : -1;
  const names = new Intl.Collator("en", { numeric: true });
  const body = heading.closest("table").tBodies[0];
  const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
  cells.sort((one, two) => {
    if (!heading.cellIndex) return sign * names.compare(one.textContent, two.textContent);
    const [first, second] = [one.dataset.value, two.dataset.value];
    return !first - !second || sign * (first - second) || 0; // entries without a score go last
  });
  body.replaceChildren();
  for (const cell of cells) body.append(cell.parentElement);
}

for (const heading of document.querySelectorAll("th[data-first]")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const box of document.querySelectorAll(".all-rows")) {
  const table = box.parentElement.previousElementSibling.querySelector("table");
  box.addEventListener("change", () => table.classList.toggle("whole", box.checked));
}
addEventListener("resize", drawVisible);
drawVisible();
