// An article's bar or line chart.

const SERIES_COLOURS = ["accent", "barrier", "issue", "lds_wait", "memory_busy", "scratch_wait", "muted"];

/** @param {number} series */
const seriesColour = (series) => `var(--${SERIES_COLOURS[series % SERIES_COLOURS.length]})`;

/** @param {ChartBlock} chart */
function articleChart({kind, title, category_label, categories, unit, series}) {
  return figure(title, (plot) => {
    if (series.length > 1) plot.legend(series.map(({name}, number) => ({label: name, colour: seriesColour(number)})));
    const most = largest(series.flatMap(({values}) => values.map((value) => value ?? 0)));
    const y = plot.panel(220, unit, roundTicks(1.08 * most, 5));
    const x = plot.bands(categories.length);
    const barWidth = Math.min(0.75 / series.length, 90 / (x(1) - x(0)));
    const hasRoomForValues = (x(1) - x(0)) * barWidth > 30 && (kind === "bars" || series.length === 1);

    series.forEach(({name, values}, number) => {
      const colour = seriesColour(number);
      const offset = kind === "bars" ? 0.5 + (number - (series.length - 1) / 2) * barWidth : 0.5;
      const points = values.flatMap(
        (value, index) => (value === null ? [] : [{at: index + offset, value, category: categories[index]}]));
      if (kind === "lines") plot.line(points.map(({at, value}) => [x(at), y(value)]), colour);
      for (const {at, value, category} of points) {
        const tip = `${name}, ${category}: ${rounded(value)} ${unit}`;
        if (kind === "bars")
          plot.box(x(at - 0.47 * barWidth), y(0), x(at + 0.47 * barWidth), y(value), colour, tip);
        else
          plot.add("circle", {cx: x(at), cy: y(value), r: 4.5, class: "dot", fill: colour}, tip);
        if (hasRoomForValues) plot.text(x(at), y(value) - 8, rounded(value), "middle halo value");
      }
    });
    plot.axis(category_label, categories.map((category, index) => [x(index + 0.5), category]));
  });
}
