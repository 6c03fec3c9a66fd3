// A chart's frame: it is drawn at the width that it is given, and saves as a file that needs no style sheet.

const LEAST_CHART_WIDTH = 240;
const EXPORTED_STYLES = [
  "fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "paint-order", "opacity", "font-family",
  "font-size", "font-weight", "text-anchor"
];

/** @type {WeakMap<Element, () => void>} */
const figureDrawers = new WeakMap();

/** @param {SVGSVGElement} chart */
function standaloneSvg(chart) {
  const copy = /** @type {SVGSVGElement} */ (chart.cloneNode(true));
  const originals = chart.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((element, index) => {
    const style = getComputedStyle(originals[index]);
    element.removeAttribute("class");
    for (const name of EXPORTED_STYLES) element.setAttribute(name, style.getPropertyValue(name));
  });
  return new XMLSerializer().serializeToString(copy);
}

/** @param {SVGSVGElement} chart @param {string} title */
function saveSvg(chart, title) {
  const href = URL.createObjectURL(new Blob([standaloneSvg(chart)], {type: "image/svg+xml"}));
  html("a", {href, download: `${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.svg`}).click();
  URL.revokeObjectURL(href);
}

/**
 * It stays empty until drawFigures() finds it in the page.
 * @param {string} title @param {(plot: Plot) => void} draw
 */
function figure(title, draw) {
  const holder = html("div");
  const save = () => saveSvg(/** @type {SVGSVGElement} */ (holder.firstChild), title);
  const element = html("figure", {}, holder, button("SVG", save, {class: "export", title: `Save “${title}” as SVG`}));
  figureDrawers.set(element, () => {
    const plot = new Plot(title, Math.max(holder.clientWidth, LEAST_CHART_WIDTH));
    draw(plot);
    holder.replaceChildren(plot.finish());
  });
  return element;
}

/** @param {Element} within */
function drawFigures(within) {
  for (const element of within.querySelectorAll("figure")) figureDrawers.get(element)?.();
}
