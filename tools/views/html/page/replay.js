// What a recording says of one compute unit at any cycle.

const ISSUING = 0;  // the first of the glossary's stalls

class Replay {
  /** @param {Recording} recording @param {number} cu */
  constructor(recording, cu) {
    this.waves = recording.waves.filter((wave) => wave.cu === cu);
    /** @param {number[]} cycles */
    const recorded = (cycles) =>
      cycles.filter((cycle) => recording.start <= cycle && cycle < recording.end).sort((a, b) => a - b);
    /** @type {Record<Landmark, number[]>} the cycles of each, in order */
    this.landmarks = {
      issue: recorded(this.waves.flatMap(
        (wave) => wave.stretches.filter(([, reason]) => reason === ISSUING).map(([start]) => start))),
      wave: recorded(this.waves.flatMap((wave) => [wave.start, wave.end])),
    };
  }

  /**
   * The nearest cycle with a landmark, if the recording has one on that side.
   * @param {Landmark} landmark @param {number} cycle @param {number} direction
   */
  nearest(landmark, cycle, direction) {
    const beyond = this.landmarks[landmark].filter((other) => Math.sign(other - cycle) === direction);
    return beyond.at(direction > 0 ? 0 : -1);
  }

  /**
   * Those that hold registers, in order of dispatch.
   * @param {number} cycle
   */
  residents(cycle) {
    return this.waves.filter((wave) => wave.start <= cycle && cycle < wave.end);
  }
}

/**
 * The index of the stretch that covers a cycle, or of the nearest.
 * @param {Wave} wave @param {number} cycle
 */
function stretchIndex({stretches}, cycle) {
  let [low, high] = [0, stretches.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (stretches[middle][0] <= cycle)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}
