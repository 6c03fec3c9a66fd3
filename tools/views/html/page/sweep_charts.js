// The charts that set a sweep's points side by side, one band for each.

const OFF_SCALE_SLOWDOWN = 5;

/** @typedef {{sweep: SweepBlock, selected: number, select: (index: number) => void}} SweepState */

/**
 * Labels the bands, and makes each a target for the mouse.
 * @param {Plot} plot @param {number} top @param {SweepState} state
 */
function finishBands(plot, top, {sweep, selected, select}) {
  const x = plot.bands(sweep.labels.length);
  sweep.result.points.forEach((point, index) => {
    const tip = `${sweep.labels[index]}: ${sweep.notes[index] ? duration(point.seconds) : point.status}`;
    const band = plot.box(x(index), top, x(index + 1), plot.bottom, "transparent", tip);
    band.setAttribute("class", index === selected ? "band selected" : "band");
    band.addEventListener("click", () => select(index));
  });
  const kinds = [[/^\d/, "VGPR budget"], [/s\d/, "s: SGPR budget"], [/r\d/, "r: VGPRs reserved"]];
  const title = kinds.filter(([pattern]) => sweep.labels.some((label) => label.match(pattern))).map(([, name]) => name);
  plot.axis(title.join("; "), sweep.labels.map((label, index) => [x(index + 0.5), label]));
}

/** @param {SweepBlock} sweep */
function pointsThatRan({result, notes}) {
  return result.points.flatMap((point, index) => {
    const note = notes[index];
    return note ? [{index, point, note}] : [];
  });
}

/**
 * The greatest value that an axis shows. One point that spills badly would otherwise flatten all the rest.
 * @param {number[]} values the compiler's choice first, which is always shown
 */
function greatestOnScale(values) {
  const limit = Math.max(values[0], OFF_SCALE_SLOWDOWN * Math.min(...values));
  const greatest = largest(values.filter((value) => value <= limit));
  return greatest < largest(values) ? 1.2 * greatest : greatest;
}

/** @param {Plot} plot @param {SweepBlock} sweep */
function drawTimes(plot, sweep) {
  const ran = pointsThatRan(sweep);
  const x = plot.bands(sweep.labels.length);
  const slowest = greatestOnScale(ran.map(({point}) => point.seconds));
  const unit = timeUnit(slowest);
  const ticks = roundTicks(1.05 * slowest * unit.perSecond, 7);
  const y = plot.panel(230, `time (${unit.name})`, ticks);
  const ceiling = y(largest(ticks));
  /** @param {number} index */
  const place = (index) => [x(index + 0.5), Math.max(ceiling, y(sweep.result.points[index].seconds * unit.perSecond))];

  plot.line([place(0), [plot.right, place(0)[1]]], "var(--muted)", "dashed");
  plot.line(ran.slice(1).map(({index}) => place(index)), "var(--accent)");
  for (const {index, point} of ran) {
    const [cx, cy] = place(index);
    const time = rounded(point.seconds * unit.perSecond);
    if (cy === ceiling) {
      plot.text(cx, cy, `▲ ${time}`, "middle halo value");
      continue;
    }
    const isBest = index === sweep.result.best.point;
    const colour = index === 0 ? "var(--muted)" : "var(--accent)";
    plot.add("circle", {cx, cy, r: isBest ? 8 : 4.5, class: "dot", fill: isBest ? "var(--best)" : colour});
    if (isBest) plot.text(cx, cy + (plot.bottom - cy > 30 ? 24 : -28), "fastest", "middle halo value");
    if (isBest || x(1) - x(0) > 36) plot.text(cx, cy - 13, time, `middle halo ${isBest ? "value" : ""}`);
  }
  sweep.notes.forEach((note, index) => note || plot.text(x(index + 0.5), plot.bottom - 8, "✕", "middle"));
}

/** @param {Plot} plot @param {SweepBlock} sweep */
function drawStaircase(plot, sweep) {
  const ran = pointsThatRan(sweep);
  const x = plot.bands(sweep.labels.length);
  plot.bottom += 8;
  const y = plot.panel(90, "waves per SIMD", roundTicks(ran[0].note.device.wave_slots, 2, 1));
  /** @param {number} index */
  const tread = (index) => [index, index + 1].map((edge) => [x(edge), y(sweep.notes[index]?.waves_per_simd ?? 0)]);
  plot.area(tread(0), plot.bottom, "var(--muted)");
  plot.area(indices(sweep.labels.length).slice(1).flatMap(tread), plot.bottom, "var(--issue)");
  for (const {index, note} of ran)
    plot.text(x(index + 0.5), y(note.waves_per_simd) - 5, rounded(note.waves_per_simd), "middle halo");
}

/** @param {SweepState} state */
function timesFigure(state) {
  const {sweep} = state;
  const spilling = pointsThatRan(sweep).filter(({note}) => note.spilled_vgprs > 0);
  return figure("Time against budget, over the occupancy staircase", (plot) => {
    plot.legend([
      {label: "time", colour: "var(--accent)"}, {label: "the compiler’s own choice", colour: "var(--muted)"},
      {label: "occupancy", colour: "var(--issue)"},
      ...(spilling.length ? [{label: "spills", colour: "var(--spilling)"}] : [])
    ]);
    const top = plot.bottom;
    const backdrop = plot.add("g", {"shape-rendering": "crispEdges"});
    drawTimes(plot, sweep);
    drawStaircase(plot, sweep);
    const x = plot.bands(sweep.labels.length);
    for (const {index} of spilling)
      backdrop.append(plot.box(x(index), top, x(index + 1), plot.bottom, "var(--spilling)"));
    finishBands(plot, top, state);
  });
}

/**
 * Each stack is as high as its point's time, divided as the waves' time was.
 * @param {SweepState} state
 */
function stacksFigure(state) {
  const ran = pointsThatRan(state.sweep);
  const reasons = page.glossary.stalls.filter(({key}) => ran.some(({point}) => point.stalls[key] > 0));
  const visible = reasons.filter(({key}) => ran.some(({point}) => point.stalls[key] / point.wave_cycles > 0.005));
  return figure("Each point’s cycles, divided as its waves spent them", (plot) => {
    plot.legend(stallLegend(visible));
    const top = plot.bottom;
    const ticks = roundTicks(greatestOnScale(ran.map(({point}) => point.cycles)), 7);
    const y = plot.panel(220, "cycles", ticks);
    const x = plot.bands(state.sweep.labels.length);
    for (const {index, point} of ran) {
      const height = Math.min(point.cycles, largest(ticks));
      if (height < point.cycles) plot.text(x(index + 0.5), y(height) - 3, `▲ ${compact(point.cycles)}`, "middle value");
      let below = 0;
      for (const reason of reasons) {
        const cycles = (height * point.stalls[reason.key]) / point.wave_cycles;
        plot.box(x(index + 0.17), y(below), x(index + 0.83), y(below + cycles), stallColour(reason));
        below += cycles;
      }
    }
    finishBands(plot, top, state);
  });
}
