// One launch: its verdict and figures, and then its compute unit and code.

/** @param {RunResult} result @param {RunNotes} notes */
function factTiles(result, notes) {
  const timed = result.mode !== "functional";
  const achieved = result.occupancy.achieved_waves_per_cu / notes.device.simds;
  const facts = [
    timed ? ["Time", duration(result.seconds), `${grouped(result.cycles)} cycles`] :
            ["Time", "not timed", "functional mode"],
    [
      "Waves per SIMD", rounded(notes.waves_per_simd),
      `limited by ${notes.limiter}` + (timed ? `\n${achieved.toFixed(1)} achieved` : "")
    ],
    ["VGPRs", String(result.vgprs), `${result.vgprs_allocated} allocated\n${result.sgprs} SGPRs`],
    ["Scratch", byteSize(result.scratch_bytes), `per work-item\n${notes.spilled_vgprs} VGPRs spilled`],
    ["LDS", byteSize(result.lds_bytes), "per group"],
    ["Instructions", compact(result.instructions), "counted by wavefront"],
  ];
  const tiles = facts.map(
    ([name, value, remark]) => html("div", {}, html("dt", {}, name), html("dd", {}, html("b", {}, value), remark)));
  return html("dl", {class: "tiles"}, ...tiles);
}

/** @param {RunResult} result @param {RunNotes} notes */
function runFigures(result, notes) {
  const {utilisation, profile, what_if} = result;
  if (!utilisation) return null;
  const figures = [
    stallsFigure(result),
    sharesFigure("Each unit’s use, as a share of its peak", utilisation.units, notes.units),
    profile ? occupancyFigure(profile, result.occupancy.waves_per_cu, notes.device) : null,
    utilisation.roofline.operations_per_second > 0 ? rooflineFigure(utilisation.roofline) : null,
    what_if ? whatIfFigure(what_if) : null,
    sharesFigure("Cache hits", utilisation.hit_rates, notes.caches),
  ];
  return html("div", {class: "figures"}, ...figures);
}

/** @param {string} headline @param {string[]} sentences */
function verdictBox(headline, ...sentences) {
  return html("div", {class: "verdict"}, prose(headline, {class: "headline"}), ...sentences.map((text) => prose(text)));
}

/** @param {RunResult} result @param {RunNotes} notes */
function runSummary(result, notes) {
  const {diagnosis} = notes;
  const verdict = diagnosis && verdictBox(diagnosis.headline, diagnosis.evidence, diagnosis.advice);
  const sampling = result.sampling && prose(result.sampling.note, {class: "remark"});
  return html("div", {class: "stack"}, verdict, factTiles(result, notes), sampling, runFigures(result, notes));
}

/**
 * What only an observed run has.
 * @param {RunBlock} run
 */
function runInterior({result: {profile}, notes, sources, recording}) {
  if (!profile) return null;
  return html(
    "div", {}, recording && new Player(recording, profile.instructions, notes.device).element,
    codeView(profile, sources));
}

/** @param {RunBlock} run */
const runView = (run) => html("div", {}, runSummary(run.result, run.notes), runInterior(run));
