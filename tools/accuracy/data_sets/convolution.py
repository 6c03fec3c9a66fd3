"""A tiled convolution on an MI50, in configurations of which most spill.

The timings are published as those of a 15x15 filter, but behave as those of a 17x17 one; docs/internals/accuracy.md gives the
evidence. Both are simulated.
"""
import re
import zlib
from math import ceil
from pathlib import Path

from comparison import Comparison, Row
from simulator import Card, Simulator

FILE = "mi50-convolution.csv"
SOURCE = "convolution.hip"  # beside the data
CARD = Card("MI50", "mi50")
IMAGE = 4096
SHAPE = ("block_x", "block_y", "tile_x", "tile_y")
LDS_BANKS = 32


def is_held_out(row: Row) -> bool:
    """A third of the rows. Padding often changes nothing, so a shape's two rows stay together."""
    return zlib.crc32(",".join(row[key] for key in SHAPE).encode()) % 3 == 0


def with_taps(source: Path, taps: int) -> str:
    text, changes = re.subn(r"kTaps = \d+", f"kTaps = {taps}", source.read_text(encoding="utf-8-sig"))
    if changes != 1:
        raise RuntimeError(f"{source} does not define kTaps once")
    return text


def compare(row: Row, simulator: Simulator, source: Path, taps: int) -> Comparison:
    block_x, block_y, tile_x, tile_y = (int(row[key]) for key in SHAPE)
    width = ceil(IMAGE / (block_x * tile_x)) * block_x
    height = ceil(IMAGE / (block_y * tile_y)) * block_y
    # Where the rows of LDS need no padding, the two configurations are one, and are simulated once.
    needs_padding = (block_x * tile_x + taps - 1 - block_x) % LDS_BANKS != 0
    defines = {key.upper(): row[key] for key in SHAPE} | {"PADDING": row["padding"] if needs_padding else "0"}
    run = simulator.run(
        CARD, simulator.saved(f"convolution-{taps}.hip", with_taps(source, taps)), defines, "--compiler=clang-15",
        "--mode=sampled", f"--global={width},{height}", f"--local={block_x},{block_y}",
        f"--arg=out=float[{IMAGE**2}]:0", f"--arg=in=float[{(IMAGE + taps - 1)**2}]:random")
    case = f"{block_x}x{block_y} items, {tile_x}x{tile_y} tile, padding {row['padding']}"
    part = "held out" if is_held_out(row) else "calibration"
    spills = "spills" if run.scratch_bytes else "no spills"
    return Comparison(CARD.name, case, "ms", float(row["ms"]), run.seconds * 1e3, (part, spills, f"{part}, {spills}"))
