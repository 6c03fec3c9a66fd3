// Draws one chart from the top down: a title, a legend, and then panels with their axes.

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = "12px system-ui, sans-serif";  // that of the labels

/** @param {string[]} labels */
const widest = (...labels) => largest(labels.map((label) => ruler.measureText(label).width));

/**
 * Round values from 0 to at least `most`.
 * @param {number} most @param {number} count @param {number} leastStep
 */
function roundTicks(most, count = 4, leastStep = 0) {
  const rough = Math.max((most || 1) / count, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return indices(Math.ceil((most || 1) / step) + 1).map((index) => index * step);
}

/** @param {number} from @param {number} to @param {number} start @param {number} end @returns {Scale} */
const linearScale = (from, to, start, end) => (value) => start + ((value - from) / (to - from)) * (end - start);

class Plot {
  /** @param {string} title @param {number} width */
  constructor(title, width) {
    this.width = width;
    this.left = 64;
    this.right = width - 18;
    this.bottom = 12;  // of what has been drawn so far
    this.root = svg("svg", {role: "img", "aria-label": title, width});
    this.add("rect", {width, height: "100%", rx: 10, fill: "var(--card)"});
    const room = Math.floor((width - 70) / 8.2);
    for (const line of title.match(new RegExp(`\\S.{0,${Math.max(room, 1)}}(?=\\s|$)|\\S+`, "g")) ?? []) {
      this.bottom += 18;
      this.text(16, this.bottom - 3, line, "title");
    }
    this.bottom += 8;
  }

  finish() {
    const height = this.bottom + 14;
    return furnish(this.root, {height, viewBox: `0 0 ${this.width} ${height}`}, []);
  }

  /** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {string} [tip] */
  add(tag, attributes, tip) {
    return this.root.appendChild(svg(tag, attributes, tip ? svg("title", {}, tip) : null));
  }

  /** @param {number} x @param {number} y @param {string} text @param {string} classes @param {Attributes} more */
  text(x, y, text, classes = "", more = {}) {
    this.add("text", {x, y, class: classes, ...more}).append(text);
  }

  /**
   * @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 @param {string} fill
   * @param {string} [tip]
   */
  box(x1, y1, x2, y2, fill, tip) {
    const [x, y] = [Math.min(x1, x2), Math.min(y1, y2)];
    return this.add("rect", {x, y, width: Math.abs(x2 - x1), height: Math.abs(y2 - y1), fill}, tip);
  }

  /** @param {number[][]} points @param {string} stroke @param {string} classes */
  line(points, stroke, classes = "") {
    return this.add("polyline", {points: points.join(" "), stroke, class: `line ${classes}`});
  }

  /**
   * A line with the area below it filled.
   * @param {number[][]} points @param {number} floor @param {string} colour
   */
  area(points, floor, colour) {
    if (points.length === 0) return;
    const outline = [[points[0][0], floor], ...points, [points[points.length - 1][0], floor]];
    this.add("polygon", {points: outline.join(" "), fill: colour, opacity: 0.22});
    this.line(points, colour);
  }

  /** @param {LegendEntry[]} entries */
  legend(entries) {
    let x = 16;
    for (const {label, colour} of entries) {
      const width = 30 + widest(label);
      if (x > 16 && x + width > this.width) [x, this.bottom] = [16, this.bottom + 18];
      this.box(x, this.bottom + 2, x + 11, this.bottom + 13, colour);
      this.text(x + 16, this.bottom + 12, label);
      x += width;
    }
    this.bottom += 22;
  }

  /**
   * Adds a panel with a vertical axis, and returns that axis's scale.
   * @param {number} height @param {string} label @param {number[]} ticks @param {(tick: number) => string} wording
   */
  panel(height, label, ticks, wording = compact) {
    const top = this.bottom + 14;
    this.bottom = top + height;
    const y = linearScale(ticks[0], ticks[ticks.length - 1], this.bottom, top);
    for (const tick of ticks) {
      this.line([[this.left, y(tick)], [this.right, y(tick)]], "var(--rule)", "thin");
      this.text(this.left - 6, y(tick) + 4, wording(tick), "end");
    }
    this.text(0, 0, label, "middle", {transform: `translate(16 ${top + height / 2}) rotate(-90)`});
    return y;
  }

  /**
   * Labels the horizontal axis.
   * @param {string} label @param {[x: number, text: string][]} marks
   */
  axis(label, marks) {
    const longest = widest(...marks.map(([, text]) => text));
    const overlap = marks.some(
      ([x, text], index) =>
        index > 0 && x - marks[index - 1][0] < (widest(text) + widest(marks[index - 1][1])) / 2 + 4);
    for (const [x, text] of marks) {
      if (overlap)
        this.text(0, 0, text, "end", {transform: `translate(${x + 4} ${this.bottom + 10}) rotate(-60)`});
      else
        this.text(x, this.bottom + 17, text, "middle");
    }
    this.bottom += overlap ? 0.87 * longest + 12 : 20;
    if (!label) return;
    this.bottom += 16;
    this.text((this.left + this.right) / 2, this.bottom, label, "middle");
  }

  /**
   * Divides the width among categories; `x(index + 0.5)` is the middle of one.
   * @param {number} count
   */
  bands(count) {
    return linearScale(0, count, this.left, this.right);
  }

  /**
   * Horizontal bars.
   * @param {{label: string, value: number, text: string, colour: string, tip?: string}[]} rows
   * @param {number} most
   */
  bars(rows, most) {
    const left = 24 + widest(...rows.map((row) => row.label));
    const x = linearScale(0, most, left, Math.max(left, this.right - 14 - widest(...rows.map((row) => row.text))));
    for (const {label, value, text, colour, tip} of rows) {
      const top = this.bottom + 4;
      this.bottom += 22;
      this.text(left - 8, top + 12, label, "end");
      this.box(left, top, x(most), top + 15, "var(--well)");
      this.box(left, top, x(value), top + 15, colour, tip);
      this.text(this.right, top + 12, text, "end value");
    }
  }
}
