// A chart's frame: it is drawn at the width that it is given, and saves as a file that needs no style sheet.

const LEAST_CHART_WIDTH = 240;
const EXPORT_BUTTON_WIDTH = 44;

/**
 * The chart with the theme's colours written out.
 * @param {SVGSVGElement} chart
 */
function standaloneSvg(chart) {
  const theme = getComputedStyle(chart);
  const copy = /** @type {SVGSVGElement} */ (chart.cloneNode(true));
  for (const target of copy.querySelectorAll(".target")) target.remove();
  for (const element of copy.querySelectorAll("*")) {
    element.removeAttribute("class");
    for (const paint of ["fill", "stroke"]) {
      const variable = element.getAttribute(paint)?.match(/^var\((.*)\)$/);
      if (variable) element.setAttribute(paint, theme.getPropertyValue(variable[1]).trim());
    }
  }
  return new XMLSerializer().serializeToString(copy);
}

/** @param {SVGSVGElement} chart @param {string} title */
function saveSvg(chart, title) {
  const href = URL.createObjectURL(new Blob([standaloneSvg(chart)], {type: "image/svg+xml"}));
  html("a", {href, download: `${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.svg`}).click();
  URL.revokeObjectURL(href);
}

/**
 * It stays empty until fitAll() finds it in the page.
 * @param {string} title @param {(plot: Plot) => void} draw
 * @param {number} leastWidth in less room, it scrolls
 */
function figure(title, draw, leastWidth = 0) {
  const holder = html("div");
  const save = () => saveSvg(/** @type {SVGSVGElement} */ (holder.firstChild), title);
  const hint = html("figcaption", {}, "Scroll sideways for the rest →");
  const element =
    html("figure", {}, holder, hint, button("SVG", save, {class: "export", title: `Save “${title}” as SVG`}));
  return fitted(element, () => {
    const room = Math.max(Math.floor(holder.getBoundingClientRect().width), LEAST_CHART_WIDTH);
    const plot = new Plot(title, Math.max(room, leastWidth), room);
    draw(plot);
    holder.replaceChildren(plot.finish());
    hint.hidden = plot.width <= holder.clientWidth;
  });
}
