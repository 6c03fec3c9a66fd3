// What a recording says of one compute unit at any cycle.

const ISSUING = 0;  // the first of the glossary's stalls

class Replay {
  /** @param {Recording} recording @param {number} cu */
  constructor(recording, cu) {
    this.waves = recording.waves.filter((wave) => wave.cu === cu);
    this.issues =
      this.waves.flatMap((wave) => wave.stretches.filter(([, reason]) => reason === ISSUING).map(([start]) => start));
    this.changes = this.waves.flatMap((wave) => [wave.start, wave.end]);
    for (const cycles of [this.issues, this.changes]) cycles.sort((a, b) => a - b);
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
