// An article's bar or line chart.

const SERIES_COLOURS = ["accent", "barrier", "issue", "lds_wait", "memory_busy", "scratch_wait", "muted"];

/** @param {number} series */
const seriesColour = (series) => `var(--${SERIES_COLOURS[series % SERIES_COLOURS.length]})`;

/** @param {ChartBlock} chart */
const greatestValue = ({series}) => largest(series.flatMap(({values}) => values.map((value) => value ?? 0)));

/**
 * Bars that lie flat have room for every name and value, at any width.
 * @param {Plot} plot @param {ChartBlock} chart
 */
function drawOneSeries(plot, chart) {
  const rows = chart.series[0].values.map((value, index) => ({
                                            label: chart.categories[index],
                                            value: value ?? 0,
                                            text: value === null ? "none" : rounded(value),
                                            colour: seriesColour(0)
                                          }));
  plot.verticalAxisName(chart.category_label);
  plot.bars(rows, chart.unit, roundTicks(greatestValue(chart), 5));
}

/** @param {Plot} plot @param {ChartBlock} chart */
function drawSeries(plot, chart) {
  const {kind, category_label, categories, unit, series} = chart;
  if (series.length > 1) plot.legend(series.map(({name}, number) => ({label: name, colour: seriesColour(number)})));
  const y = plot.panel(220, unit, roundTicks(greatestValue(chart), 6));
  const x = plot.bands(categories.length);
  const barWidth = Math.min((0.8 * (x(1) - x(0))) / series.length, 90);

  const drawn = series.flatMap(({name, values}, number) => {
    const colour = seriesColour(number);
    const offset = kind === "bars" ? (number - (series.length - 1) / 2) * barWidth : 0;
    const marks = values.flatMap((value, index) => {
      if (value === null) return [];
      const tip = `${name}, ${categories[index]}: ${rounded(value)} ${unit}`;
      return [{place: point(x(index + 0.5) + offset, y(value)), text: rounded(value), tip}];
    });
    if (kind === "lines") plot.line(marks.map(({place}) => place), colour);
    for (const {place, tip} of marks) {
      if (kind === "bars")
        plot.box(place[0] - 0.47 * barWidth, y(0), place[0] + 0.47 * barWidth, place[1], colour, tip);
      else
        plot.dot(place, 4.5, colour, tip);
    }
    return marks;
  });
  if (widest(drawn.map(({text}) => text)) + 4 <= barWidth) {
    for (const {place, text} of drawn) plot.annotate([place], text, "label", ABOVE, kind === "bars" ? 2 : 6);
  }
  plot.bandAxis(category_label, categories);
}

/** @param {ChartBlock} chart */
function articleChart(chart) {
  const {kind, title, categories, series} = chart;
  if (kind === "bars" && series.length === 1) return figure(title, (plot) => drawOneSeries(plot, chart));
  const leastWidth = widthOfBands(categories.length, Math.max(LEAST_BAND_WIDTH, 4 * series.length));
  return figure(title, (plot) => drawSeries(plot, chart), leastWidth);
}
