// One compute unit in one cycle: its wave slots, register files and LDS, and the cycles around that one.

/** @param {number} launch */
function launchColour(launch) {
  return `var(--${["accent", "best", "issue", "lds_wait"][launch % 4]})`;
}

/**
 * A resource, with a cell for each holder in the colour of its launch.
 * @param {string} name @param {Wave[]} holders @param {number[]} each by launch @param {number} capacity
 * @param {(amount: number) => string} wording
 */
function gauge(name, holders, each, capacity, wording = String) {
  const users = holders.map((wave) => wave.launch).filter((launch) => each[launch]).sort((a, b) => a - b);
  const cells = users.map(
    (launch) => html("i", {style: `width:${(100 * each[launch]) / capacity}%;background:${launchColour(launch)}`}));
  const used = users.reduce((sum, launch) => sum + each[launch], 0);
  return html(
    "div", {class: "gauge"}, name, html("span", {}, ...cells),
    html("output", {}, `${wording(used)} / ${wording(capacity)}`));
}

/**
 * @param {Wave | undefined} wave @param {number} cycle @param {RecordedLaunch[]} launches
 * @param {Instruction[]} firstInstructions
 */
function slotView(wave, cycle, launches, firstInstructions) {
  if (!wave) return html("li", {class: "slot"});
  const launch = launches[wave.launch];
  const instructions = wave.launch === 0 ? firstInstructions : launch.instructions;
  const name = launch.label ?
    html("small", {style: `color:${launchColour(wave.launch)}`}, `${launch.kernel} ${launch.label}${wave.number}`) :
    html("small", {}, `wave ${wave.number}`);
  if (cycle >= wave.recorded_until) return html("li", {class: "slot held"}, "stalled past the sample", name);
  const [start, reasonIndex, instruction, awaited] = wave.stretches[stretchIndex(wave, cycle)];
  const reason = page.glossary.stalls[reasonIndex];
  const issues = reasonIndex === ISSUING;
  const label = !issues ? reason.label : start === cycle ? "issues" : "executing";
  const code = awaited === undefined ? instructions[instruction].text : `for ${instructions[awaited].text}`;
  const title = `Wave ${wave.number} of group ${wave.group.join(",")}\n${reason.meaning}\n${code}`;
  return html(
    "li", {class: issues ? "slot held issuing" : "slot held", style: `--reason:${stallColour(reason)}`, title},
    html("b", {}, label), name, html("code", {}, code));
}

/**
 * @param {Wave[]} waves the residents
 * @param {number} cycle @param {RecordedLaunch[]} launches @param {Instruction[]} instructions
 * @param {Device} device
 */
function cuView(waves, cycle, launches, instructions, device) {
  /** @param {"vgprs" | "sgprs" | "lds_bytes"} resource */
  const each = (resource) => launches.map((launch) => launch[resource]);
  const simds = indices(device.simds).map((simd) => {
    const own = waves.filter((wave) => wave.simd === simd);
    const bySlot =
      new Map(own.map((wave) => [wave.slot, wave]));  // a newcomer hides one that is only draining its stores
    return html(
      "div", {class: "simd"}, html("h3", {}, `SIMD ${simd}`), gauge("VGPRs", own, each("vgprs"), device.vgprs),
      gauge("SGPRs", own, each("sgprs"), device.sgprs),
      html(
        "ol", {},
        ...indices(device.wave_slots).map((slot) => slotView(bySlot.get(slot), cycle, launches, instructions))));
  });
  const groups = new Map(waves.map((wave) => [[wave.launch, ...wave.group].join(), wave]));
  return [
    html("div", {class: "simds"}, ...simds),
    gauge("LDS", [...groups.values()], each("lds_bytes"), device.lds_bytes, byteSize)
  ];
}

/**
 * One row for each slot.
 * @param {Plot} plot @param {Wave[]} waves @param {number} cycle @param {Recording} recording
 * @param {Device} device @param {(cycle: number) => void} seek
 */
function drawTimeline(plot, waves, cycle, recording, device, seek) {
  const PIXELS_PER_CYCLE = 3;
  const ROW_HEIGHT = 6;
  const span = Math.round((plot.right - plot.left) / PIXELS_PER_CYCLE);
  const from = clamped(cycle - Math.round(span / 2), recording.start, recording.end - span);
  const to = Math.min(from + span, recording.end);
  const x = linearScale(from, to, plot.left, plot.right);
  const slots = largest(waves.map((wave) => wave.slot)) + 1;
  const simdHeight = Math.max(slots * ROW_HEIGHT, 12) + 6;

  const used = new Set(waves.flatMap((wave) => wave.stretches.map(([, reason]) => reason)));
  plot.legend(stallLegend(page.glossary.stalls.filter((_, reason) => used.has(reason))));
  plot.verticalAxisName("wave slots");
  const top = plot.bottom + 8;
  plot.bottom = top + device.simds * simdHeight;
  for (const simd of indices(device.simds)) {
    plot.box(plot.left, top + simd * simdHeight, plot.right, top + (simd + 1) * simdHeight - 6, "var(--well)");
    plot.text([plot.left - 6, top + (simd + 0.5) * simdHeight - 3], `SIMD ${simd}`, "end");
  }
  for (const wave of waves.filter(({start, end}) => start < to && end > from)) {
    const y = top + wave.simd * simdHeight + wave.slot * ROW_HEIGHT;
    for (let index = stretchIndex(wave, from); wave.stretches[index]?.[0] < to; ++index) {
      const [start, reason] = wave.stretches[index];
      const end = wave.stretches[index + 1]?.[0] ?? wave.recorded_until;
      if (end <= from) continue;
      plot.box(
        x(Math.max(start, from)), y, x(Math.min(end, to)), y + ROW_HEIGHT - 1,
        stallColour(page.glossary.stalls[reason]));
    }
    if (recording.launches.length === 1) continue;
    plot.box(
      x(Math.max(wave.start, from)), y + ROW_HEIGHT - 2, x(Math.min(wave.end, to)), y + ROW_HEIGHT,
      launchColour(wave.launch));
  }
  plot.line([[x(cycle + 0.5), top - 5], [x(cycle + 0.5), plot.bottom]], "var(--ink)");
  const target = plot.target(plot.left, plot.right, top, "seek");
  target.addEventListener("pointerdown", (event) => {
    const {left, width} = target.getBoundingClientRect();
    seek(linearScale(left, left + width, from, to)(/** @type {PointerEvent} */ (event).clientX));
  });
  const step = roundTicks(to - from, plot.width / 100, 1)[1];
  const ticks = indices(Math.ceil((to - from) / step) + 1).map((index) => (Math.ceil(from / step) + index) * step);
  plot.axis("time (cycles)", ticks.filter((tick) => tick <= to), x, grouped);
}
