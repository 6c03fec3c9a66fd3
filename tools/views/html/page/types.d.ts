// The data that page.cpp embeds. The *Result types are the documents that --json prints.

type Shares = Record<string, number>;

interface Costs {
  count: number;
  wave_cycles: number;
  stalls: Shares;
  caused_wait: number;
  blamed_cycles: number;
  active_lanes: number|null;
  lds_conflict_cycles: number;
}

interface Place {
  file: string|null;
  line: number|null;
}

interface Instruction extends Costs, Place {
  offset: number;
  text: string;
  label: string|null;  // ".L1" if a branch leads here; that branch's text ends with it
  live_vgprs: number;
  live_agprs: number;
  live_sgprs: number;
  origin: string;
}

interface Profile {
  is_sample: boolean;
  cycles: number;
  total: Costs;
  resident: {bucket_cycles: number; waves: number[]};
  lines: (Costs&Place)[];
  instructions: Instruction[];
}

interface Roofline {
  operations_per_second: number;
  peak_operations_per_second: number;
  peak_dram_bytes_per_second: number;
  operations_per_byte: number|null;
}

interface Utilisation {
  units: Shares;
  hit_rates: Record<string, number|null>;
  roofline: Roofline;
}

interface WhatIf {
  lift: string;
  status: string;
  applies: boolean;
  speed_up: number|null;
}

interface Note {
  kind: string;
  text: string;
}

interface RunResult {
  mode: string;
  vgprs: number;
  agprs: number;
  vgprs_allocated: number;
  sgprs: number;
  lds_bytes: number;
  scratch_bytes: number;
  occupancy: {waves_per_cu: number; achieved_waves_per_cu: number};
  cycles: number;
  seconds: number;
  instructions: number;
  wave_cycles: number;
  stalls: Shares;
  counters: Record<string, number>;
  utilisation: Utilisation|null;
  sampling: {note: string}|null;
  notes: Note[];
  check?: {warnings: Note[]};
  profile?: Profile;
  what_if?: WhatIf[];
}

interface SweepResult {
  // A point that failed has only its status and notes.
  points: (RunResult&{
    status: string;
    attribute: string;
    speed_up: number
  })[];
  best: {point: number};
  advice: {text: string; attribute: string}|null;
  same_output: boolean;
  notes: Note[];
}

interface Device {
  cus: number;
  simds: number;
  wave_slots: number;
  vgprs: number;
  sgprs: number;
  lds_bytes: number;
}

// What a run's document leaves out.
interface RunFacts {
  waves_per_simd: number;
  limiter: string;
  spilled_vgprs: number;
  diagnosis: {headline: string; evidence: string; advice: string}|null;
  device: Device;
  units: Record<string, string>;
  caches: Record<string, string>;
}

// It lasts until the next one starts. `reason` indexes the glossary's stalls, and the last two the instructions.
type Stretch = [start: number, reason: number, instruction: number, awaited?: number];

interface RecordedLaunch {
  label: string;  // empty if it ran alone
  kernel: string;
  vgprs: number;
  sgprs: number;
  lds_bytes: number;
  instructions: {text: string}[];  // empty for the first, whose profile has them
}

interface Wave {
  number: number;
  launch: number;
  group: number[];
  cu: number;
  simd: number;
  slot: number;
  start: number;
  end: number;
  recorded_until: number;  // the end of its last stretch
  stretches: Stretch[];
}

interface Recording {
  cus: number[];
  start: number;
  end: number;
  launches: RecordedLaunch[];
  waves: Wave[];
}

interface RunBlock {
  type: "run";
  result: RunResult;
  facts: RunFacts;
  sources: Record<string, string[]>;
  recording: Recording|null;
}

interface SweepBlock {
  type: "sweep";
  result: SweepResult;
  verdict: string[];
  labels: string[];
  facts: (RunFacts|null)[];
  best: RunBlock|null;
}

interface Column {
  title: string;
  numeric?: boolean;
}

interface ChartBlock {
  type: "chart";
  kind: "bars"|"lines";
  title: string;
  category_label: string;
  categories: string[];
  unit: string;
  series: {name: string; values: (number | null)[]}[];
}

interface ScatterBlock {
  type: "scatter";
  title: string;
  x_label: string;
  unit: string;
  marks: {x: number; y: number; label: string}[];
}

type Block =|ScatterBlock|{
  type: "heading"|"paragraph"|"code";
  text: string
}
|{
  type: "table";
  columns: Column[];
  rows: string[][]
}
|ChartBlock|RunBlock|SweepBlock;

interface StallReason {
  key: string;
  label: string;
  meaning: string;
}

interface Page {
  title: string;
  subtitle: string;
  glossary: {stalls: StallReason[]; origins: Record<string, string>; lifts: Record<string, string>};
  blocks: Block[];
}

// What the scripts pass among themselves.

type Attributes = Record<string, string|number>;
type Child = Node|string|null;
type Scale = (value: number) => number;
type Point = [x: number, y: number];
type Landmark = "issue"|"wave";  // a cycle in which one issues, or in which one starts or ends
type Anchor = "start"|"middle"|"end";
type TextStyle = "label"|"axis"|"value"|"title";

interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

interface LegendEntry {
  label: string;
  colour: string;
}
