// The page's data, and the wording of its numbers.

/** @type {Page} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {number} count */
const grouped = (count) => count.toLocaleString("en-US");

/**
 * Three significant digits, or the whole number.
 * @param {number} value
 */
const rounded = (value) =>
  value.toLocaleString("en-US", value < 1000 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0});

/** @param {number} value */
const compact = (value) => value.toLocaleString("en-US", {notation: "compact", maximumSignificantDigits: 3});

/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;

/** @param {number} bytes */
const byteSize = (bytes) => (bytes < 1024 ? `${bytes} B` : `${rounded(bytes / 1024)} KiB`);

/** @param {number} seconds */
function timeUnit(seconds) {
  if (seconds >= 1) return {name: "s", perSecond: 1};
  return seconds >= 1e-3 ? {name: "ms", perSecond: 1e3} : {name: "µs", perSecond: 1e6};
}

/** @param {number} seconds */
function duration(seconds) {
  const unit = timeUnit(seconds);
  return `${rounded(seconds * unit.perSecond)} ${unit.name}`;
}

/** @param {number[]} values */
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

/** @param {number} value @param {number} least @param {number} most */
const clamped = (value, least, most) => Math.max(least, Math.min(value, most));

/** @param {number} x @param {number} y @returns {Point} */
const point = (x, y) => [x, y];

/**
 * 0, 1, ... count - 1.
 * @param {number} count
 */
const indices = (count) => [...Array(count).keys()];

/** @param {StallReason} reason */
const stallColour = (reason) => `var(--${reason.key})`;

/** @param {StallReason[]} reasons @returns {LegendEntry[]} */
const stallLegend = (reasons) => reasons.map((reason) => ({label: reason.label, colour: stallColour(reason)}));
