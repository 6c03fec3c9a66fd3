"""Load latency and dispatch rate on an R9 Nano."""
from collections.abc import Callable

from comparison import Comparison, Row
from simulator import KERNELS, Card, Simulator

FILE = "r9-nano-latency.csv"
CARD = Card("R9 Nano", "r9-nano")
LINE_BYTES = 64
MOST_DRAM_LOADS = 4096
MOST_CACHED_LOADS = 128
GROUPS = (256, 1024)


def chain_seconds(simulator: Simulator, loads: int, stride: int, warming_loads: int = 0) -> float:
    defines = {"WARMING_LOADS": warming_loads, "LOADS": loads, "STRIDE": stride}
    return simulator.run(CARD, KERNELS / "chain.cl", defines, "--global=64", "--local=64").seconds


def fit(row: Row, seconds: Callable[[int], float], first: int, last: int) -> float:
    slope = (seconds(last) - seconds(first)) / (last - first)
    return slope * 1e9 if row["statistic"].endswith("slope") else (seconds(first) - first * slope) * 1e6


def simulate(row: Row, simulator: Simulator) -> float | None:
    count = int(row["parameter"].partition("=")[2] or 0)
    match row["benchmark"], row["statistic"].rpartition(" ")[2]:
        case "emptykernel", _:
            return fit(row, lambda groups: simulator.run(CARD, KERNELS / "empty.cl", {}, f"--local={64 * count}",
                                                         f"--global={64 * count * groups}").seconds, *GROUPS)
        case "dram_read", "slope":
            return fit(row, lambda loads: chain_seconds(simulator, loads, LINE_BYTES), 0, MOST_DRAM_LOADS)
        case "l2_read", "slope":
            return fit(row, lambda loads: chain_seconds(simulator, loads, LINE_BYTES, MOST_DRAM_LOADS), 0,
                       MOST_CACHED_LOADS)
        case "l1v_read", "slope":
            return fit(row, lambda loads: chain_seconds(simulator, loads, 0), 1, MOST_CACHED_LOADS)
        case "dram_read", "100" if count in (MOST_CACHED_LOADS, MOST_DRAM_LOADS):
            return chain_seconds(simulator, count, LINE_BYTES) * 1e6
    # The other rows are points on these lines, and would only weight them.
    return None


def compare(row: Row, simulator: Simulator) -> Comparison | None:
    simulated = simulate(row, simulator)
    if simulated is None:
        return None
    case = " ".join(filter(None, (row["benchmark"], row["parameter"], row["statistic"].partition(": ")[2])))
    subset = "dispatch" if row["benchmark"] == "emptykernel" else "latency"
    doubt = "the published L1 latency exceeds that of L2" if row["benchmark"] == "l1v_read" else ""
    return Comparison(CARD.name, case, row["unit"], float(row["figure"]), simulated, (subset,), doubt)
