// Steps or plays through a recording.

const CYCLES_PER_SECOND = [16, 4, 64, 256, 1024, 4096];  // the default first
const LONG_STEP = 100;
/** @type {Record<Landmark, string>} */
const LANDMARK_EVENTS = {
  issue: "instruction issues",
  wave: "wave starts or ends"
};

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
    this.skipButtons = /** @type {Landmark[]} */ (["issue", "wave"]).map((landmark) => {
      const title = `The next cycle in which any ${LANDMARK_EVENTS[landmark]}`;
      return {landmark, element: button(`Next ${landmark}`, () => this.skipTo(landmark, 1), {title})};
    });
    this.message = html("output", {class: "message"});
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
    const issues = this.replay.landmarks.issue;
    this.showUnit(issues[Math.floor(issues.length / 2)] ?? recording.start);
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
      ...this.skipButtons.map(({element}) => element), speeds, cus.length > 1 ? units : null, this.slider, this.clock,
      this.message);
  }

  keysHelp() {
    const keys = [
      ["Space", "play"], ["← →", "step"], ["Shift ← →", `by ${LONG_STEP}`], ["I", "next issue"], ["W", "next wave"],
      ["Shift I W", "previous"], ["0", "rewind"]
    ];
    return html(
      "p", {class: "remark"}, `Cycles ${grouped(this.recording.start)} to ${grouped(this.recording.end - 1)}. `,
      ...keys.map(([key, action]) => html("span", {class: "key"}, html("kbd", {}, key), ` ${action}`)));
  }

  listenForKeys() {
    /** @param {number} direction @returns {(event: KeyboardEvent) => void} */
    const step = (direction) => (event) => this.stopAt(this.cycle + direction * (event.shiftKey ? LONG_STEP : 1));
    /** @param {Landmark} landmark @returns {(event: KeyboardEvent) => void} */
    const skip = (landmark) => (event) => this.skipTo(landmark, event.shiftKey ? -1 : 1);
    const isInView = () => {
      const {top, bottom} = this.element.getBoundingClientRect();
      return top < innerHeight && bottom > 0;
    };
    bindKeys(
      {
        " ": () => this.toggle(),
        arrowleft: step(-1),
        arrowright: step(1),
        i: skip("issue"),
        w: skip("wave"),
        0: () => this.stopAt(this.recording.start),
      },
      isInView);
  }

  /** @param {number} cycle */
  showUnit(cycle) {
    const {start, end, launches} = this.recording;
    this.cycle = clamped(Math.floor(cycle), start, end - 1);
    this.slider.valueAsNumber = this.cycle;
    this.clock.textContent = `cycle ${grouped(this.cycle)}`;
    this.message.textContent = "";
    for (const {landmark, element} of this.skipButtons) {
      // A button that is truly disabled would swallow the keys while it has the focus.
      element.setAttribute("aria-disabled", String((this.replay.landmarks[landmark].at(-1) ?? start) <= this.cycle));
    }
    this.unit.replaceChildren(
      ...cuView(this.replay.residents(this.cycle), this.cycle, launches, this.instructions, this.device));
  }

  /** @param {number} cycle */
  show(cycle) {
    this.showUnit(cycle);
    fitAll(this.element);
  }

  /** @param {number} cycle */
  stopAt(cycle) {
    if (this.frame !== null) cancelAnimationFrame(this.frame);
    this.frame = null;
    this.playButton.textContent = "Play";
    this.show(cycle);
  }

  /** @param {Landmark} landmark @param {number} direction */
  skipTo(landmark, direction) {
    const found = this.replay.nearest(landmark, this.cycle, direction);
    this.stopAt(found ?? this.cycle);
    if (found !== undefined) return;
    this.message.textContent =
      `No ${LANDMARK_EVENTS[landmark]} ${direction > 0 ? "later" : "earlier"} in these cycles. ` +
      "The options --from and --cycles record others.";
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
