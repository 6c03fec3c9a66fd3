"""Simulated against measured figures, a panel for each data set."""
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from comparison import Comparison

COLUMNS = 3
BAND = 0.2
# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")


def draw(results: Mapping[str, Sequence[Comparison]], path: Path) -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gcnsim", "font.size": 9})
    lines = -(-len(results) // COLUMNS)
    figure = Figure(figsize=(3 * COLUMNS, 3 * lines), layout="constrained")
    for place, (name, rows) in enumerate(results.items(), start=1):
        axes = figure.add_subplot(lines, COLUMNS, place)
        values = [value for row in rows for value in (row.measured, row.simulated)]
        ends = (min(values) / 1.5, max(values) * 1.5)
        axes.fill_between(ends, [end * (1 - BAND) for end in ends], [end * (1 + BAND) for end in ends], color="#e4e4e4")
        axes.plot(ends, ends, color="#777777", linewidth=0.7)
        series: dict[str, list[Comparison]] = {}
        for row in rows:
            series.setdefault(row.subsets[0] if row.subsets else row.card, []).append(row)
        for (label, points), colour in zip(series.items(), COLOURS):
            axes.plot([row.measured for row in points], [row.simulated for row in points], ".", color=colour,
                      label=label, markersize=5, alpha=0.8)
        units = {row.unit for row in rows}
        unit = f", {units.pop()}" if len(units) == 1 else ""
        axes.set(title=name, xlabel=f"measured{unit}", ylabel=f"simulated{unit}", xscale="log", yscale="log",
                 xlim=ends, ylim=ends)
        is_narrow = ends[1] < 10 * ends[0]
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("{x:g}" if is_narrow else "")
        axes.legend(frameon=False, loc="upper left")
    figure.savefig(path, metadata={"Date": None})
