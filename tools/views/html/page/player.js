// Steps or plays through a recording.

const CYCLES_PER_SECOND = [16, 4, 64, 256, 1024, 4096];  // the default first
const LONG_STEP = 100;

class Player {
  /** @param {Recording} recording @param {Instruction[]} instructions @param {Device} device */
  constructor(recording, instructions, device) {
    this.recording = recording;
    this.instructions = instructions;
    this.device = device;
    this.replay = new Replay(recording, recording.cus[0]);
    this.cycle = recording.start;
    this.speed = CYCLES_PER_SECOND[0];
    /** @type {number | null} the animation frame that is awaited, while it plays */
    this.frame = null;

    this.playButton = button("Play", () => this.toggle(), {class: "play", "aria-keyshortcuts": "Space"});
    this.slider = html("input", {type: "range", min: recording.start, max: recording.end - 1, "aria-label": "Cycle"});
    this.slider.addEventListener("input", () => this.stopAt(this.slider.valueAsNumber));
    this.clock = html("output", {class: "clock"});
    this.unit = html("div", {class: "unit"});
    const timeline = figure(
      "The cycles around this one, a row for each wave slot",
      (plot) => drawTimeline(plot, this.replay.waves, this.cycle, recording, device, (cycle) => this.stopAt(cycle)));
    this.element = html(
      "section", {class: "player"}, html("h2", {}, "Inside a compute unit"), this.keysHelp(),
      html("div", {class: "stack"}, this.controls(), this.unit, timeline));

    this.listenForKeys();
    // Waves that have only just been launched show nothing, so it opens in the thick of their work.
    this.showUnit(this.replay.issues[Math.floor(this.replay.issues.length / 2)] ?? recording.start);
  }

  controls() {
    const {cus} = this.recording;
    const speeds = menu(
      "Speed", [...CYCLES_PER_SECOND].sort((a, b) => a - b).map((speed) => [speed, `${grouped(speed)} cycles/s`]),
      (speed) => (this.speed = speed));
    speeds.value = String(this.speed);
    const units = menu("Compute unit", cus.map((cu) => [cu, `CU ${cu}`]), (cu) => {
      this.replay = new Replay(this.recording, cu);
      this.stopAt(this.cycle);
    });
    return html(
      "div", {class: "controls"}, this.playButton,
      button("−1", () => this.stopAt(this.cycle - 1), {title: "One cycle back"}),
      button("+1", () => this.stopAt(this.cycle + 1), {title: "One cycle on"}),
      button("Next issue", () => this.skipTo(this.replay.issues)),
      button(
        "Next wave", () => this.skipTo(this.replay.changes), {title: "The next cycle in which a wave starts or ends"}),
      speeds, cus.length > 1 ? units : null, this.slider, this.clock);
  }

  keysHelp() {
    const keys = [
      ["Space", "play"], ["← →", "step"], ["Shift", `by ${LONG_STEP}`], ["I", "next issue"], ["W", "next wave"],
      ["0", "rewind"]
    ];
    return html(
      "p", {class: "remark"}, `Cycles ${grouped(this.recording.start)} to ${grouped(this.recording.end - 1)}. `,
      ...keys.map(([key, action]) => html("span", {class: "key"}, html("kbd", {}, key), ` ${action}`)));
  }

  listenForKeys() {
    /** @param {number} direction @returns {(event: KeyboardEvent) => void} */
    const step = (direction) => (event) => this.stopAt(this.cycle + direction * (event.shiftKey ? LONG_STEP : 1));
    const isInView = () => {
      const {top, bottom} = this.element.getBoundingClientRect();
      return top < innerHeight && bottom > 0;
    };
    bindKeys(
      {
        " ": () => this.toggle(),
        arrowleft: step(-1),
        arrowright: step(1),
        i: () => this.skipTo(this.replay.issues),
        w: () => this.skipTo(this.replay.changes),
        0: () => this.stopAt(this.recording.start),
      },
      isInView);
  }

  /** @param {number} cycle */
  showUnit(cycle) {
    const {start, end, held} = this.recording;
    this.cycle = Math.max(start, Math.min(Math.floor(cycle), end - 1));
    this.slider.valueAsNumber = this.cycle;
    this.clock.textContent = `cycle ${grouped(this.cycle)}`;
    this.unit.replaceChildren(
      ...cuView(this.replay.residents(this.cycle), this.cycle, held, this.instructions, this.device));
  }

  /** @param {number} cycle */
  show(cycle) {
    this.showUnit(cycle);
    drawFigures(this.element);
  }

  /** @param {number} cycle */
  stopAt(cycle) {
    if (this.frame !== null) cancelAnimationFrame(this.frame);
    this.frame = null;
    this.playButton.textContent = "Play";
    this.show(cycle);
  }

  /** @param {number[]} cycles in order */
  skipTo(cycles) {
    this.stopAt(cycles.find((cycle) => cycle > this.cycle) ?? this.recording.end);
  }

  toggle() {
    if (this.frame !== null) return this.stopAt(this.cycle);
    const last = this.recording.end - 1;
    let position = this.cycle === last ? this.recording.start : this.cycle;
    let then = performance.now();
    const advance = () => {
      const now = performance.now();
      position += ((now - then) / 1000) * this.speed;
      then = now;
      if (position >= last) return this.stopAt(last);
      if (Math.floor(position) !== this.cycle) this.show(position);
      this.frame = requestAnimationFrame(advance);
    };
    this.playButton.textContent = "Pause";
    advance();
  }
}
