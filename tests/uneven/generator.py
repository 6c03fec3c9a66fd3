"""Makes launches whose groups, or whose phases, differ. A seed decides everything."""
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LANES = 64
# Wavefront instructions, with which a full simulation takes about 3 to 25 seconds.
SHORTEST, LONGEST = 60e6, 220e6
# Of the default device, on which the lengths of heavy groups are set against the rest of a launch.
SIMDS = 240

Lengths = NDArray[np.int32]


@dataclass(frozen=True)
class Phase:
    """The body of a loop over `i`, with roughly what one pass costs. `odd` holds in a region of the grid."""

    name: str
    body: str
    instructions: int
    lines: int = 0
    has_barrier: bool = False


PHASES = (
    Phase("alu", "a = a * a * 0.5f + 0.25f;", 6),
    Phase("transcendental", "a = native_sin(a) + native_sqrt(a + 2.0f); a = spin(a);", 16),
    Phase("stream", "a = spin(a + x[(id + i * get_global_size(0)) & 0xffffff]);", 20, 4),
    Phase("gather", "a = spin(spin(a + x[((id + i * 64) & 0xffff) ^ (mix32(id * 64 + i) & (odd ? WIDE : 0))]));",
          38, 20),
    Phase("table", "a = spin(spin(spin(a + x[mix32(id / 4 * 64 + i) & (odd ? WIDE : 0x7ff)])));", 44, 16),
    Phase("stride", "a = spin(a + x[(group & 2047) * 8192 + (((item << (odd ? 3 : 0)) + i) & 8191)]);", 20, 10),
    Phase("lds", "a = spin(a + tile[(item * (odd ? 16 : 1) + i) & 1023]);", 17),
    Phase("exchange", "tile[item] = a; barrier(CLK_LOCAL_MEM_FENCE); a = spin(a + tile[(item + i) % GROUP]); "
          "barrier(CLK_LOCAL_MEM_FENCE);", 24, has_barrier=True),
    Phase("atomics", "a = spin(a); if (i % 8 == 0 && item % 8 == 0) atomic_inc(counts + (odd ? 0 : id & 0xfffff));",
          20, 1),
    Phase("spills", "_Pragma(\"unroll\") for (int k = 0; k < 26; ++k) kept[k] = kept[k] * a + kept[(k + 1) % 26];",
          50, 25),
)

SOURCE = """#define GROUP {group}
#define WIDE {wide:#x}
static uint mix32(uint h) {{ h *= 0x9e3779b1u; h ^= h >> 15; h *= 0x85ebca6bu; return h ^ (h >> 13); }}
static float spin(float a) {{
  for (int k = 0; k < 4; ++k) a = a * a * 0.5f + 0.25f;
  return a;
}}
kernel void uneven(global const int* lengths, global const float* x, global float* y, global uint* counts) {{
  local float tile[1024];
  const uint id = get_global_id(0), item = get_local_id(0), group = get_group_id(0);
  const bool odd = group >= {odd_from} && group < {odd_to};
  const int n = lengths[{owner}];
  if (n == 0) return;
  float a = y[id];
{code}
  y[id] = a;
}}
"""
FILL_TILE = "for (uint k = item; k < 1024; k += GROUP) tile[k] = a; barrier(CLK_LOCAL_MEM_FENCE);"
KEEP = "float kept[26]; for (int k = 0; k < 26; ++k) kept[k] = a + k;"
SUM_KEPT = "for (int k = 0; k < 26; ++k) a += kept[k];"


def even(_: np.random.Generator, count: int) -> NDArray[np.float64]:
    return np.ones(count)


def scattered(rng: np.random.Generator, count: int) -> NDArray[np.float64]:
    return rng.uniform(0.1, 1, count)


def power_law(rng: np.random.Generator, count: int) -> NDArray[np.float64]:
    return 1 + rng.pareto(rng.uniform(1.3, 2.5), count)


def rare_heavy(rng: np.random.Generator, count: int) -> NDArray[np.float64]:
    lengths = np.ones(count)
    lengths[rng.integers(0, count, rng.integers(1, 9))] = math.exp(rng.uniform(math.log(20), math.log(2000)))
    return lengths


def triangle(rng: np.random.Generator, count: int) -> NDArray[np.float64]:
    rising = np.linspace(0.02, 1, count)
    return rising if rng.random() < 0.5 else rising[::-1]


def early_exits(rng: np.random.Generator, count: int) -> NDArray[np.float64]:
    run = max(1, count // int(rng.choice([7, 50, 1000])))
    stays = rng.random(count // run + 1) < rng.uniform(0.3, 0.8)
    stays[rng.integers(0, count // run)] = True
    return np.repeat(stays, run)[:count].astype(np.float64)


SHAPES: tuple[Callable[[np.random.Generator, int], NDArray[np.float64]], ...] = (
    even, scattered, power_law, power_law, rare_heavy, rare_heavy, triangle, early_exits)


@dataclass(frozen=True)
class Launch:
    seed: int
    description: str
    source: str
    lengths: Lengths
    items: int
    group: int
    device: str
    spills: bool

    def save(self, folder: Path) -> list[str]:
        """Returns the arguments of `gcnsim run` or `gcnsim sweep`, apart from a budget."""
        source, lengths = folder / f"uneven{self.seed}.cl", folder / f"uneven{self.seed}.npy"
        source.write_text(self.source, encoding="utf-8")
        np.save(lengths, self.lengths)
        return [str(source), f"--device={self.device}", f"--global={self.items}", f"--local={self.group}",
                f"--arg=lengths={lengths}", "--arg=x=float[16777216]:random", f"--arg=y=float[{self.items}]:0.5",
                "--arg=counts=uint[1048576]:0"]


def code_of(phases: list[Phase]) -> str:
    lines = [FILL_TILE] if any(phase.name == "lds" for phase in phases) else []
    for phase in phases:
        loop = f"for (int i = 0; i < n; ++i) {{ {phase.body} }}"
        lines += [KEEP, loop, SUM_KEPT] if phase.name == "spills" else [loop]
    return "\n".join("  " + line for line in lines)


def scaled(shape: NDArray[np.float64], owners_per_wave: float, passes: float) -> Lengths:
    """Lengths of this shape with which all waves together make about so many passes."""
    by_wave = shape.reshape(-1, int(owners_per_wave)).max(axis=1) if owners_per_wave >= 1 else shape / owners_per_wave
    lengths = shape * passes / by_wave.sum()
    # A wave alone is about five times as slow as a full SIMD, so this lets a tail be ten times the rest.
    return np.asarray(np.ceil(np.minimum(lengths, 2 * passes / SIMDS)), dtype=np.int32)


def generate(seed: int, size: float = 1) -> Launch:
    choose, rng = random.Random(seed), np.random.default_rng(seed)
    phases = choose.sample(PHASES, choose.choice([1, 1, 2, 2, 3]))
    shape = choose.choice(SHAPES)
    group = choose.choice([64, 128, 256, 256, 256])
    # From one round that is partly full to about eighty.
    groups = int(math.exp(choose.uniform(math.log(2000), math.log(200000)))) * LANES // group
    needs_whole_groups = any(phase.has_barrier for phase in phases) or shape is early_exits
    by_group = needs_whole_groups or choose.random() < 0.5

    # Launches that are slow to time for their many cache lines are kept shorter.
    instructions = sum(phase.instructions for phase in phases)
    crowding = 1 + 3 * sum(phase.lines for phase in phases) / instructions
    total = max(SHORTEST, math.exp(choose.uniform(math.log(SHORTEST), math.log(LONGEST))) / crowding)
    lengths = scaled(shape(rng, groups if by_group else groups * group), LANES / group if by_group else LANES,
                     size * total / instructions)

    odd_from = int(groups * choose.uniform(0, 0.9))
    source = SOURCE.format(group=group, wide=choose.choice([0x3ffff, 0xffffff]), odd_from=odd_from,
                           odd_to=odd_from + int(groups * choose.uniform(0.01, 0.3)),
                           owner="group" if by_group else "id", code=code_of(phases))
    names = [phase.name for phase in phases]
    return Launch(seed=seed, description=f"{shape.__name__} {'groups' if by_group else 'items'}: {', '.join(names)}",
                  source=source, lengths=lengths, items=groups * group, group=group,
                  device=choose.choice(["mi50"] * 5 + ["hd7970", "r9-290x", "r9-nano", "rx580", "vega64"]),
                  spills="spills" in names)
