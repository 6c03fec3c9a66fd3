"""DRAM bandwidth under mixed reads and writes."""
from comparison import Comparison, Row
from simulator import KERNELS, Card, Simulator

FILE = "babelstream.csv"
CARDS = {
    "amd-r9-fury-x": Card("R9 Fury X", "r9-nano", ("clock_mhz=1050",)),
    "amd-radeon-7970": Card("HD 7970", "hd7970"),
    "amd-radeon-r9-290x": Card("R9 290X", "r9-290x"),
}
ARRAYS_MOVED = {"Copy": 2, "Mul": 2, "Add": 3, "Triad": 3}
DOUBLE_BYTES = 8


def compare(row: Row, simulator: Simulator) -> Comparison:
    card = CARDS[row["device"]]
    array_bytes = int(float(row["array_mb_as_printed"]) * 2**20)
    run = simulator.run(card, KERNELS / "stream.cl", {}, f"--kernel={row['kernel'].lower()}", "--mode=sampled",
                        f"--global={array_bytes // DOUBLE_BYTES}", "--local=256")
    simulated = ARRAYS_MOVED[row["kernel"]] * array_bytes / run.seconds / 1e9
    return Comparison(card.name, row["kernel"], "GB/s", float(row["figure"]) / 1e3, simulated)
