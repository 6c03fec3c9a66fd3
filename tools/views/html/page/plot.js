// Draws one chart from the top down: a title, a legend, and then panels with their axes. A shape's look is in its own
// SVG 1.1 attributes, and not in a style sheet, so that every drawing program shows a saved chart as a browser does.

const MARGIN = 18;
const AXIS_MARGIN = 58;
const LEAST_BAND_WIDTH = LINE_HEIGHT + 1;  // that of a name on its side

/** @type {Point[]} */
const ABOVE = [[0, -1]];
/** @type {Point[]} */
const ANY_SIDE = [...ABOVE, [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1], [1, 0], [-1, 0]];

const DASHED = {
  "stroke-width": 1.2,
  "stroke-dasharray": "5 4"
};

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

/**
 * The width of a chart with so many bands.
 * @param {number} count @param {number} each
 */
const widthOfBands = (count, each = LEAST_BAND_WIDTH) => AXIS_MARGIN + count * each + MARGIN;

class Plot {
  /** @param {string} title @param {number} width @param {number} shownWidth less, if the chart scrolls */
  constructor(title, width, shownWidth) {
    this.width = width;
    this.left = AXIS_MARGIN;
    this.right = width - MARGIN;
    this.bottom = 14;  // of what has been drawn so far
    this.textWidth = shownWidth - 2 * MARGIN;
    this.obstacles = new Obstacles();
    this.root = svg("svg", {role: "img", "aria-label": title, width, "font-family": CHART_FONT});
    this.card = this.add("rect", {width, rx: 10, fill: "var(--card)"});
    this.backdrop = this.add("g", {"shape-rendering": "crispEdges"});
    for (const line of wrapped(title, this.textWidth - EXPORT_BUTTON_WIDTH, "title")) {
      this.text([MARGIN, this.bottom + 8], line, "start", "title");
      this.bottom += 18;
    }
    this.bottom += 6;
  }

  finish() {
    const height = Math.ceil(this.bottom) + 12;
    furnish(this.card, {height}, []);
    return furnish(this.root, {height, viewBox: `0 0 ${this.width} ${height}`}, []);
  }

  /** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {string} [tip] */
  add(tag, attributes, tip) {
    return this.root.appendChild(svg(tag, attributes, tip ? svg("title", {}, tip) : null));
  }

  /**
   * @param {Point} place halfway up the letters
   * @param {string} text @param {Anchor} anchor @param {TextStyle} style
   */
  text([x, y], text, anchor, style = "label") {
    const {size, weight, fill} = TEXT_STYLES[style];
    const width = widest([text], style);
    this.obstacles.boxes.push(
      boxAround([x + {start: 0.5, middle: 0, end: -0.5}[anchor] * width, y], width, LINE_HEIGHT));
    const look = {"font-size": size, "font-weight": weight, "text-anchor": anchor, fill, class: style};
    return furnish(this.add("text", {x, y: y + 4, ...look}), {}, [text]);
  }

  /**
   * Lines of text, one below another. Returns their height.
   * @param {Point} corner at the top @param {string[]} lines @param {Anchor} anchor @param {TextStyle} style
   */
  lines([x, top], lines, anchor, style = "label") {
    lines.forEach((line, index) => this.text([x, top + (index + 0.5) * LINE_HEIGHT], line, anchor, style));
    return lines.length * LINE_HEIGHT;
  }

  /**
   * Writes beside the first place that has a free side in the present panel, or not at all. It avoids only what has
   * been drawn, so the shapes go first, and then the labels that matter most.
   * @param {Point[]} places @param {string} text @param {TextStyle} style @param {Point[]} sides
   * @param {number} gap
   */
  annotate(places, text, style = "label", sides = ANY_SIDE, gap = 2) {
    const [width, height] = [widest([text], style) + 4, LINE_HEIGHT];
    const centres = places.flatMap(([x, y]) => sides.map(([across, down]) => {
      const wanted = x + across * (gap + width / 2);
      return point(clamped(wanted, this.left + width / 2, this.width - width / 2), y + down * (gap + height / 2));
    }));
    const free = centres.find((centre) => {
      const box = boxAround(centre, width, height);
      return box.bottom <= this.bottom && !this.obstacles.block(box);
    });
    if (free) this.text(free, text, "middle", style);
  }

  /**
   * @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 @param {string} fill
   * @param {string} [tip]
   */
  box(x1, y1, x2, y2, fill, tip) {
    const [x, y] = [Math.min(x1, x2), Math.min(y1, y2)];
    return this.add("rect", {x, y, width: Math.abs(x2 - x1), height: Math.abs(y2 - y1), fill}, tip);
  }

  /**
   * An unseen box for the pointer, down to the present bottom. It is not saved with the chart.
   * @param {number} left @param {number} right @param {number} top @param {string} kind @param {string} [tip]
   */
  target(left, right, top, kind, tip) {
    return furnish(this.box(left, top, right, this.bottom, "none", tip), {class: `target ${kind}`}, []);
  }

  /** @param {Point} centre @param {number} r @param {string} fill @param {string} [tip] */
  dot([cx, cy], r, fill, tip) {
    this.obstacles.boxes.push(boxAround([cx, cy], 2 * r, 2 * r));
    this.add("circle", {cx, cy, r, fill, stroke: "var(--card)", "stroke-width": 2}, tip);
  }

  /**
   * Points up, at a value that is off the scale.
   * @param {Point} centre
   */
  arrowhead([x, y]) {
    this.obstacles.boxes.push(boxAround([x, y], 10, 10));
    this.add("polygon", {points: [[x - 5, y + 4], [x, y - 5], [x + 5, y + 4]].join(" "), fill: "var(--ink)"});
  }

  /** @param {Point[]} points @param {string} stroke @param {Attributes} look */
  line(points, stroke, look = {}) {
    this.obstacles.lines.push(points);
    const plain = {fill: "none", "stroke-width": 2, "stroke-linejoin": "round"};
    this.add("polyline", {points: points.join(" "), stroke, ...plain, ...look});
  }

  /**
   * A line of the grid, which is faint enough to write over.
   * @param {Point} from @param {Point} to @param {string} stroke
   */
  rule([x1, y1], [x2, y2], stroke = "var(--rule)") {
    this.add("line", {x1, y1, x2, y2, stroke});
  }

  /**
   * A line with the area below it filled.
   * @param {Point[]} points @param {string} colour
   */
  area(points, colour) {
    if (points.length === 0) return;
    const outline = [[points[0][0], this.bottom], ...points, [points[points.length - 1][0], this.bottom]];
    this.add("polygon", {points: outline.join(" "), fill: colour, "fill-opacity": 0.22});
    this.line(points, colour);
  }

  /** @param {LegendEntry[]} entries */
  legend(entries) {
    const SWATCH = 16;
    let [x, top] = [0, this.bottom];
    for (const {label, colour} of entries) {
      const lines = wrapped(label, this.textWidth - SWATCH);
      const width = SWATCH + widest(lines);
      if (x + width > this.textWidth) [x, top] = [0, this.bottom];
      this.box(MARGIN + x, top + 2, MARGIN + x + 11, top + 13, colour);
      this.bottom = Math.max(this.bottom, top + this.lines([MARGIN + x + SWATCH, top], lines, "start") + 3);
      x += width + 14;
    }
    this.bottom += 10;
  }

  /**
   * Names the vertical axis, from above: on its side, a name could outgrow its panel.
   * @param {string} name
   */
  verticalAxisName(name) {
    this.bottom += this.lines([MARGIN, this.bottom], wrapped(name, this.textWidth), "start", "axis");
  }

  /**
   * Names the horizontal axis, in the part of the chart that shows without scrolling.
   * @param {string} name
   */
  horizontalAxisName(name) {
    const lines = wrapped(name, this.textWidth);
    const end = MARGIN + this.textWidth;
    const middle = Math.min((this.left + Math.min(this.right, end)) / 2, end - widest(lines) / 2);
    this.bottom += 3 + this.lines([middle, this.bottom + 3], lines, "middle", "axis");
  }

  /**
   * Adds a panel with a vertical axis, and returns that axis's scale.
   * @param {number} height @param {string} name @param {number[]} ticks @param {(tick: number) => string} wording
   */
  panel(height, name, ticks, wording = compact) {
    this.verticalAxisName(name);
    const top = this.bottom + LINE_HEIGHT + 3;  // room for a label on the highest value
    this.bottom = top + height;
    const y = linearScale(ticks[0], ticks[ticks.length - 1], this.bottom, top);
    for (const tick of ticks) {
      this.rule([this.left, y(tick)], [this.right, y(tick)]);
      this.text([this.left - 6, y(tick)], wording(tick), "end");
    }
    return y;
  }

  /**
   * A horizontal axis of evenly spaced numbers. Where they would touch, only every second or third is written.
   * @param {string} name @param {number[]} ticks @param {Scale} x @param {(tick: number) => string} wording
   */
  axis(name, ticks, x, wording = compact) {
    const width = widest(ticks.map(wording));
    const stride = ticks.length > 1 ? Math.ceil((width + 8) / (x(ticks[1]) - x(ticks[0]))) : 1;
    ticks.forEach((tick, index) => {
      this.rule([x(tick), this.bottom], [x(tick), this.bottom + 5], "var(--muted)");
      if (index % stride === 0 && x(tick) + widest([wording(tick)]) / 2 + 2 < this.width)
        this.text([x(tick), this.bottom + LINE_HEIGHT + 1], wording(tick), "middle");
    });
    this.bottom += LINE_HEIGHT + 8;
    this.horizontalAxisName(name);
  }

  /**
   * Divides the width among categories; `x(index + 0.5)` is the middle of one.
   * @param {number} count
   */
  bands(count) {
    return linearScale(0, count, this.left, this.right);
  }

  /**
   * A horizontal axis of bands. Their names lie on their sides if a word is wider than a band.
   * @param {string} name @param {string[]} categories
   */
  bandAxis(name, categories) {
    const x = this.bands(categories.length);
    const room = x(1) - x(0) - 4;
    const top = this.bottom + 8;
    const upright = widest(categories.flatMap(words)) <= room;
    const heights = categories.map((category, index) => {
      const middle = x(index + 0.5);
      if (upright) return this.lines([middle, top], wrapped(category, room), "middle");
      furnish(this.text([middle, top], category, "end"), {transform: `rotate(-90 ${middle} ${top})`}, []);
      return widest([category]);
    });
    this.bottom = top + largest(heights);
    this.horizontalAxisName(name);
  }

  /**
   * Horizontal bars, from the first tick.
   * @param {{label: string, value: number, text: string, colour: string, tip?: string}[]} rows
   * @param {string} name of the axis @param {number[]} ticks @param {(tick: number) => string} wording
   */
  bars(rows, name, ticks, wording = compact) {
    const labels = rows.map((row) => wrapped(row.label, 0.4 * this.textWidth));
    this.left = MARGIN + widest(labels.flat()) + 8;
    const end = this.right - widest(rows.map((row) => row.text), "value") - 10;
    const x = linearScale(ticks[0], largest(ticks), this.left, end);
    rows.forEach(({value, text, colour, tip}, index) => {
      const height = this.lines([this.left - 8, this.bottom + 4], labels[index], "end");
      const middle = this.bottom + 4 + height / 2;
      this.box(this.left, middle - 7.5, end, middle + 7.5, "var(--well)");
      this.box(this.left, middle - 7.5, x(Math.max(value, ticks[0])), middle + 7.5, colour, tip);
      this.text([this.right, middle], text, "end", "value");
      this.bottom += height + 7;
    });
    this.right = end;
    this.axis(name, ticks, x, wording);
  }
}
