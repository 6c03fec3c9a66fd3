// Source beside assembly, with stalls and register pressure. Choosing a row on one side marks its partners on the
// other.

/** @param {Place} place */
const placeKey = ({file, line}) => `${line} ${file}`;

/** @param {string} path */
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * A bar of coloured parts, each a share of its length.
 * @param {[share: number, colour: string][]} parts @param {string} text @param {string} title
 */
function meter(parts, text, title = "") {
  const fills = parts.map(([share, colour]) => html("i", {style: `width:${100 * share}%;background:${colour}`}));
  return html("span", {class: "meter", title}, html("span", {}, ...fills), text);
}

/** @param {Instruction} instruction @param {number} most the wave-cycles that fill the bar @param {number} total */
function stallMeter({stalls, wave_cycles}, most, total) {
  const reasons = page.glossary.stalls.filter(({key}) => stalls[key]);
  return meter(
    reasons.map((reason) => [stalls[reason.key] / most, stallColour(reason)]), notableShare(wave_cycles / total),
    reasons.map(({key, label}) => `${label}: ${grouped(stalls[key])} wave-cycles`).join("\n"));
}

/** @param {number} share */
const notableShare = (share) => (share >= NEGLIGIBLE_SHARE ? percent(share) : "");

/** @param {Profile} profile */
function assemblyTable({instructions, total}) {
  const mostCycles = largest(instructions.map((instruction) => instruction.wave_cycles));
  const mostLive = largest(instructions.map((instruction) => instruction.live_vgprs)) || 1;
  const columns = [
    {title: "stood here"}, {title: "caused wait", numeric: true}, {title: "live VGPRs"}, {title: "instruction"},
    {title: "count", numeric: true}, {title: "lanes", numeric: true}
  ];
  return table(
    columns,
    instructions.map(
      (instruction) =>
        [stallMeter(instruction, mostCycles, total.wave_cycles),
         notableShare(instruction.caused_wait / total.wave_cycles),
         meter([[instruction.live_vgprs / mostLive, "var(--muted)"]], String(instruction.live_vgprs)),
         html(
           "span", {title: `offset 0x${instruction.offset.toString(16)}`},
           instruction.origin === "kernel" ? null : html("mark", {}, page.glossary.origins[instruction.origin]),
           instruction.lds_conflict_cycles ? html("mark", {}, "bank conflicts") : null, instruction.text),
         compact(instruction.count),
         instruction.active_lanes?.toFixed(0) ?? "",
  ]));
}

/**
 * Each file under its name. Of a file that is gone, only the numbers of the lines with code.
 * @param {Profile} profile @param {RunBlock["sources"]} sources
 */
function sourceTable({lines, total}, sources) {
  const costs = new Map(lines.map((line) => [placeKey(line), line.blamed_cycles]));
  const most = largest([...costs.values()]);
  /** @type {{key: string, cells: Child[]}[]} */
  const rows = [];
  for (const [file, texts] of Object.entries(sources)) {
    rows.push({key: "", cells: [html("b", {title: file}, fileName(file))]});
    const numbers = texts.length ?
      texts.map((_, index) => index + 1) :
      lines.filter((line) => line.file === file).map(({line}) => line ?? 0).sort((a, b) => a - b);
    for (const line of numbers) {
      const key = placeKey({file, line});
      const cycles = costs.get(key);
      const cost =
        cycles === undefined ? "" : meter([[cycles / most, "var(--best)"]], notableShare(cycles / total.wave_cycles));
      rows.push({key, cells: [cost, String(line), texts[line - 1] ?? ""]});
    }
  }
  const columns = [{title: "time caused"}, {title: "line", numeric: true}, {title: "source"}];
  return {...table(columns, rows.map((row) => row.cells)), keys: rows.map((row) => row.key)};
}

/** @param {Profile} profile @param {RunBlock["sources"]} sources */
function codeView(profile, sources) {
  const source = sourceTable(profile, sources);
  const assembly = {...assemblyTable(profile), keys: profile.instructions.map(placeKey)};
  const panes = source.rows.length ? [source, assembly] : [assembly];

  /** @param {string} key @param {typeof source | null} chosenIn the pane to leave where it is */
  function select(key, chosenIn) {
    for (const pane of panes) {
      pane.rows.forEach((row, index) => row.classList.toggle("selected", pane.keys[index] === key));
      const first = pane.rows[pane.keys.indexOf(key)];
      if (first && pane !== chosenIn) pane.element.scrollTop = first.offsetTop - pane.element.clientHeight / 3;
    }
  }

  const linked = new Set(profile.lines.filter(({file}) => file !== null).map(placeKey));
  for (const pane of panes) {
    pane.rows.forEach(
      (row, index) => linked.has(pane.keys[index]) && makeSelectable(row, () => select(pane.keys[index], pane)));
  }
  assembly.rows.forEach((row) => row.removeAttribute("tabindex"));  // thousands of stops would trap the Tab key
  const hottest = profile.lines.map(placeKey).find((key) => linked.has(key));
  if (hottest) requestAnimationFrame(() => select(hottest, null));  // once the rows have their places

  return html(
    "section", {}, html("h2", {}, "The code"),
    prose(
      "Shares of all wave-cycles. A wave stands at an `s_waitcnt`, but the wait is caused by a load, " +
        "and counts at that load’s source line. Click a row to find it on the other side.",
      {class: "remark"}),
    swatches(page.glossary.stalls.filter(
      ({key}) => profile.total.stalls[key] / profile.total.wave_cycles >= NEGLIGIBLE_SHARE)),
    html("div", {class: "code"}, ...panes.map((pane) => pane.element)));
}

/** @param {StallReason[]} reasons */
function swatches(reasons) {
  return html(
    "p", {class: "swatches"},
    ...reasons.map(
      (reason) =>
        html("span", {title: reason.meaning}, html("i", {style: `background:${stallColour(reason)}`}), reason.label)));
}
