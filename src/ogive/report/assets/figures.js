// Picking out one player in the figures, and saving figures and text.
const MARGIN = 10;
const LINE = 15;

parts.push({
  show(settings) {
    for (const menu of all("select[name=pick]")) {
      const option = [...menu.options].find(({ value }) => value === settings.get("pick")) ?? menu.options[0];
      const { series } = option.dataset;
      option.selected = true;
      for (const group of all(".figures .chart [data-series]", menu.closest("section"))) {
        group.classList.toggle("picked", group.dataset.series === series);
        group.classList.toggle("dimmed", series !== undefined && group.dataset.series !== series);
      }
    }
  },
});

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function wrapped(text, font, width) {
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const fits = (line) => ruler.measureText(line).width <= width;
  const lines = [""];
  for (const piece of text.match(/\S+\s*/g) ?? []) {
    for (const part of fits(piece) ? [piece] : piece) {
      if (!fits(lines.at(-1) + part.trimEnd())) lines.push("");
      lines[lines.length - 1] += part;
    }
  }
  return lines.map((line) => line.trim()).filter(Boolean);
}

// The figure as it now looks, dark on white, with its title above and its caption below.
function standalone(figure) {
  const chart = figure.querySelector(".chart");
  const copy = chart.cloneNode(true);
  const { width, height } = chart.viewBox.baseVal;
  const { fontFamily } = getComputedStyle(chart);
  const shape = (name, attributes, text = "") => {
    const made = Object.assign(document.createElementNS(chart.namespaceURI, name), { textContent: text });
    for (const pair of Object.entries(attributes)) made.setAttribute(...pair);
    return made;
  };
  const picked = chart.querySelector(".picked") ? ` Picked out: ${view.settings.get("pick")}.` : "";
  const title = wrapped(figure.dataset.title, `bold 13px ${fontFamily}`, width);
  const caption = wrapped(figure.querySelector(".caption").textContent + picked, `12px ${fontFamily}`, width);
  const top = -(title.length * LINE + 8 + MARGIN);
  const size = { width: width + 2 * MARGIN, height: height + caption.length * LINE + 6 + MARGIN - top };
  copy.prepend(
    shape("title", {}, figure.dataset.title),
    shape("style", {}, byId("chart-style").textContent),
    shape("rect", { x: -MARGIN, y: top, ...size, fill: "#ffffff" }),
  );
  copy.append(
    ...title.map((line, at) => shape("text", { y: top + MARGIN + (at + 0.8) * LINE, class: "title" }, line)),
    ...caption.map((line, at) => shape("text", { y: height + (at + 1) * LINE, class: "soft" }, line)),
  );
  copy.setAttribute("viewBox", `${-MARGIN} ${top} ${size.width} ${size.height}`);
  for (const pair of Object.entries(size)) copy.setAttribute(...pair);
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

async function rasterised(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width * 3, height: image.height * 3 });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function saveFigure(figure, format) {
  const svg = standalone(figure);
  save(format === "png" ? await rasterised(svg) : svg, `${figure.dataset.name}.${format}`);
}

document.addEventListener("click", ({ target }) => {
  const { format, text, file } = target.closest("button")?.dataset ?? {};
  if (format) saveFigure(target.closest("figure"), format);
  if (file) save(new Blob([text], { type: "text/markdown" }), file);
});

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const folded of all("figure details")) folded.open = true;
});
