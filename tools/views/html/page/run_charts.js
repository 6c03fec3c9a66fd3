// The charts of one launch.

const NEGLIGIBLE_SHARE = 0.0005;

/** @param {RunResult} result */
function stallsFigure({stalls, wave_cycles}) {
  const rows = page.glossary.stalls
                 .map((reason) => ({
                        label: reason.label,
                        value: stalls[reason.key] / wave_cycles,
                        colour: stallColour(reason),
                        tip: reason.meaning
                      }))
                 .filter((row) => row.value >= NEGLIGIBLE_SHARE)
                 .sort((a, b) => b.value - a.value);
  return figure(
    "Where the waves’ time went", (plot) => plot.bars(rows.map((row) => ({...row, text: percent(row.value)})), 1));
}

/** @param {string} title @param {Record<string, number | null>} shares @param {Record<string, string>} labels */
function sharesFigure(title, shares, labels) {
  const rows = Object.entries(shares).map(([key, share]) => ({
                                            label: labels[key],
                                            value: share ?? 0,
                                            text: share === null ? "unused" : percent(share),
                                            colour: "var(--accent)"
                                          }));
  return figure(title, (plot) => plot.bars(rows, 1));
}

/** @param {WhatIf[]} outcomes */
function whatIfFigure(outcomes) {
  const rows =
    outcomes.filter(({applies}) => applies).map(({lift, status, speed_up}) => ({
                                                  label: page.glossary.lifts[lift],
                                                  value: Math.max(0, (speed_up ?? 1) - 1),
                                                  text: speed_up === null ? "failed" : `${speed_up.toFixed(2)}×`,
                                                  colour: "var(--best)",
                                                  tip: status,
                                                }));
  return figure(
    "What if? Speed-up with one limit lifted",
    (plot) => plot.bars(rows, Math.max(0.1, ...rows.map((row) => row.value))));
}

/**
 * Both axes hold logarithms.
 * @param {Roofline} roofline
 */
function rooflineFigure(roofline) {
  const peak = Math.log10(roofline.peak_operations_per_second);
  const bandwidth = Math.log10(roofline.peak_dram_bytes_per_second);
  const ridge = peak - bandwidth;
  const rate = Math.log10(roofline.operations_per_second);
  const intensity = roofline.operations_per_byte === null ? ridge + 2 : Math.log10(roofline.operations_per_byte);
  /** @param {number} least @param {number} most */
  const decades = (least, most) =>
    indices(Math.ceil(most) - Math.floor(least) + 1).map((step) => Math.floor(least) + step);
  const across = decades(Math.min(ridge - 1, intensity - 0.2), Math.max(ridge + 1, intensity + 0.2));
  const [first, last] = [across[0], across[across.length - 1]];

  return figure("Roofline", (plot) => {
    const up = decades(Math.min(rate - 0.2, bandwidth + first), peak + 0.25);
    const y = plot.panel(190, "lane operations per second", up, (decade) => compact(10 ** decade).replace("B", "G"));
    const x = linearScale(first, last, plot.left, plot.right);
    plot.area(
      [[x(first), y(bandwidth + first)], [x(ridge), y(peak)], [x(last), y(peak)]], plot.bottom, "var(--accent)");
    plot.text(x(last), y(peak) - 6, "vector ALU peak", "end halo");
    const slope = (Math.atan2(y(1) - y(0), x(1) - x(0)) * 180) / Math.PI;
    plot.text(
      12, -7, "DRAM peak", "halo", {transform: `translate(${x(first)} ${y(bandwidth + first)}) rotate(${slope})`});
    plot.add("circle", {cx: x(intensity), cy: y(rate), r: 6, class: "dot", fill: "var(--best)"});
    const label = roofline.operations_per_byte === null ?
      "no DRAM traffic" :
      `${percent(10 ** (rate - Math.min(peak, bandwidth + intensity)))} of its roof`;
    const onLeft = intensity > (first + last) / 2;
    plot.text(x(intensity) + (onLeft ? -9 : 9), y(rate) + 16, label, onLeft ? "end halo value" : "halo value");
    plot.axis("operations per DRAM byte", across.map((decade) => [x(decade), compact(10 ** decade)]));
  });
}

/** @param {Profile} profile @param {number} limit the most waves that a CU can hold @param {Device} device */
function occupancyFigure({resident, cycles, is_sample}, limit, device) {
  return figure(is_sample ? "Occupancy over time, estimated by sampling" : "Occupancy over time", (plot) => {
    const y = plot.panel(190, "waves per CU", roundTicks(device.simds * device.wave_slots, 4, 1));
    const x = linearScale(0, cycles, plot.left, plot.right);
    const steps = resident.waves.flatMap(
      (waves, bucket) => [bucket, bucket + 1].map(
        (edge) => [x(Math.min(edge * resident.bucket_cycles, cycles)), y(waves / device.cus)]));
    plot.area(steps, plot.bottom, "var(--accent)");
    plot.line([[plot.left, y(limit)], [plot.right, y(limit)]], "var(--ink)", "dashed");
    plot.text(plot.right, y(limit) - 6, `room for ${limit}`, "end halo value");
    const ticks = roundTicks(cycles, plot.width / 110, 1).filter((tick) => tick <= cycles);
    plot.axis("cycles", ticks.map((tick) => [x(tick), compact(tick)]));
  });
}
