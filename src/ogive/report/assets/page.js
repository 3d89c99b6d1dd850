// What every page does: saving figures and text, and picking out one series.
"use strict";
const MARGIN = 10;

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function standalone(chart) {
  const copy = chart.cloneNode(true);
  const style = document.createElementNS(chart.namespaceURI, "style");
  style.textContent = document.getElementById("chart-style").textContent;
  copy.prepend(style);
  const { width, height } = chart.viewBox.baseVal;
  copy.setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${width + 2 * MARGIN} ${height + 2 * MARGIN}`);
  copy.setAttribute("width", width + 2 * MARGIN);
  copy.setAttribute("height", height + 2 * MARGIN);
  copy.style.background = "#fff";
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
  const svg = standalone(figure.querySelector(".chart"));
  save(format === "png" ? await rasterised(svg) : svg, `${figure.dataset.name}.${format}`);
}

function highlight(section, series) {
  for (const group of section.querySelectorAll(".chart [data-series]")) {
    group.classList.toggle("picked", group.dataset.series === series);
    group.classList.toggle("dimmed", series !== "" && group.dataset.series !== series);
  }
}

for (const control of document.querySelectorAll("[data-needs-script]")) control.hidden = false;

document.addEventListener("click", ({ target }) => {
  const { format, text, file } = target.closest("button")?.dataset ?? {};
  if (format) saveFigure(target.closest("figure"), format);
  if (file) save(new Blob([text], { type: "text/markdown" }), file);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("select.highlight")) highlight(target.closest("section"), target.value);
});

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("figure details")) folded.open = true;
});
