// Measures and wraps a chart's text, and finds free room for it.

// Drawing programs know these names, and not `system-ui`, so a saved chart keeps its letters' widths.
const CHART_FONT = "Arial, Helvetica, sans-serif";
const LINE_HEIGHT = 15;

/** @type {Record<TextStyle, {size: number, weight: string, fill: string}>} */
const TEXT_STYLES = {
  label: {size: 12, weight: "normal", fill: "var(--muted)"},
  axis: {size: 12, weight: "normal", fill: "var(--ink)"},
  value: {size: 12, weight: "bold", fill: "var(--ink)"},
  title: {size: 14, weight: "bold", fill: "var(--ink)"},
};

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {string[]} texts @param {TextStyle} style */
function widest(texts, style = "label") {
  const {size, weight} = TEXT_STYLES[style];
  ruler.font = `${weight} ${size}px ${CHART_FONT}`;
  return largest(texts.map((text) => ruler.measureText(text).width));
}

/**
 * The pieces between which a line may break.
 * @param {string} text
 */
const words = (text) => text.split(/(?<=[ -])/);

/** @param {string} text @param {number} width @param {TextStyle} style */
function wrapped(text, width, style = "label") {
  const fits = (/** @type {string} */ line) => widest([line.trimEnd()], style) <= width;
  const lines = [""];
  for (const piece of words(text).flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (!fits(lines[lines.length - 1] + piece)) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trimEnd());
}

/**
 * @param {Point} centre @param {number} width @param {number} height
 * @returns {Box}
 */
const boxAround = ([x, y], width, height) =>
  ({left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2});

/** @param {Box} a @param {Box} b */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @param {Point} from @param {Point} to @param {Box} box */
function crosses([x1, y1], [x2, y2], box) {
  const sides = [box.left, box.right].flatMap(
    (x) => [box.top, box.bottom].map((y) => Math.sign((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1))));
  const reach = boxAround([(x1 + x2) / 2, (y1 + y2) / 2], Math.abs(x2 - x1), Math.abs(y2 - y1));
  return overlap(reach, box) && new Set(sides).size > 1;
}

// What a label must keep clear of.
class Obstacles {
  /** @type {Box[]} */
  boxes = [];
  /** @type {Point[][]} */
  lines = [];

  /** @param {Box} box */
  block(box) {
    return this.boxes.some((other) => overlap(box, other)) ||
      this.lines.some((points) => points.slice(1).some((point, index) => crosses(points[index], point, box)));
  }
}
