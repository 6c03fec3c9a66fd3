// A sweep: its verdict, its points, and the detail of the one that is selected.

const DIFFERING_OUTPUT =
  "The output differs between points. The kernel may have a race, or depend on the order of its atomics.";

/** @param {SweepBlock} sweep */
function sweepVerdict({verdict: [headline, ...warnings], result: {best, same_output}}) {
  const attribute = html("code", {id: "attribute"}, best.attribute);
  const copy = button("Copy", () => {
    getSelection()?.selectAllChildren(attribute);  // for Ctrl+C, where the browser keeps its clipboard to itself
    navigator.clipboard?.writeText(best.attribute).then(() => (copy.textContent = "Copied"), () => {});
  });
  const box = verdictBox(headline, ...warnings, ...(same_output ? [] : [DIFFERING_OUTPUT]));
  if (best.attribute) box.append(html("div", {class: "paste"}, "Paste this before the kernel:", attribute, copy));
  return box;
}

/** @param {SweepBlock} sweep @param {boolean} timed */
function pointsTable({result, labels, notes}, timed) {
  const titles = ["VGPRs", "SGPRs", "scratch", "waves per SIMD", ...(timed ? ["time", "speed-up"] : ["instructions"])];
  const columns = [{title: "budget"}, ...titles.map((title) => ({title, numeric: true})), {title: "limited by"}];
  return table(columns, result.points.map((point, index) => {
    const note = notes[index];
    if (!note) return [labels[index], point.status];
    return [
      labels[index] + (timed && index === result.best.point ? " ★" : ""), String(point.vgprs), String(point.sgprs),
      byteSize(point.scratch_bytes), rounded(note.waves_per_simd),
      ...(timed ? [duration(point.seconds), `${point.speed_up.toFixed(2)}×`] : [grouped(point.instructions)]),
      note.limiter
    ];
  }));
}

/** @param {string} label */
const pointName = (label) => (label === "compiler" ? "the compiler’s own choice" : `budget ${label}`);

/** @param {SweepBlock} sweep */
function sweepView(sweep) {
  const {points, best} = sweep.result;
  const timed = points[0].mode !== "functional";
  const list = pointsTable(sweep, timed);
  const detail = html("section", {id: "point"});
  /** @type {SweepState} */
  const state = {sweep, selected: best.point, select};
  const overview = html(
    "div", {class: "stack"}, sweepVerdict(sweep), timed ? timesFigure(state) : null, timed ? stacksFigure(state) : null,
    list.element,
    html(
      "p", {class: "remark"}, "Click a point for its detail, or step with ", html("kbd", {}, "["), " and ",
      html("kbd", {}, "]"), "."));

  function showDetail() {
    const index = state.selected;
    const {result, notes} =
      sweep.best && index === best.point ? sweep.best : {result: points[index], notes: sweep.notes[index]};
    list.rows.forEach((row, other) => row.classList.toggle("selected", other === index));
    detail.replaceChildren(
      html("h2", {}, `In detail: ${pointName(sweep.labels[index])}`),
      notes ? runSummary(result, notes) : html("pre", {}, points[index].status));
  }

  /** @param {number} index */
  function select(index) {
    state.selected = (index + points.length) % points.length;
    showDetail();
    drawFigures(overview);
    drawFigures(detail);
  }

  list.rows.forEach((row, index) => makeSelectable(row, () => select(index)));
  bindKeys({"[": () => select(state.selected - 1), "]": () => select(state.selected + 1)});
  showDetail();
  return html(
    "div", {}, overview, detail,
    sweep.best &&
      html("p", {class: "divider"}, `From here on: the fastest point, ${pointName(sweep.labels[best.point])}`),
    sweep.best && runInterior(sweep.best));
}
