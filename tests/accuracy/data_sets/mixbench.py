"""A read-only kernel that goes from memory-bound to compute-bound as it does more with each value."""
from comparison import Comparison, Row
from simulator import KERNELS, Card, Simulator

FILE = "mixbench.csv"
CARD = Card("R9 Nano", "r9-nano")
ELEMENTS = 2**25


def compare(row: Row, simulator: Simulator) -> Comparison:
    values, passes, steps = int(row["elements_per_wi"]), int(row["fusion"]), int(row["compute_iters"])
    defines = {"TYPE": row["type"], "VALUES": values, "PASSES": passes, "STEPS": steps,
               "GRID_STRIDE": int(row["stride"] == "NDRange")}
    run = simulator.run(CARD, KERNELS / "mix.cl", defines, "--build-options=-cl-mad-enable", "--mode=sampled",
                        f"--global={ELEMENTS // (values * passes)}", f"--local={row['workgroup']}",
                        f"--arg=data={row['type']}[{ELEMENTS}]:0", "--arg=seed=0")
    # The published milliseconds have only two decimals, and the rate has more.
    measured = ELEMENTS * (2 * steps + 1) / float(row["gops"]) / 1e6
    case = f"{row['type']}, {steps} steps, {row['stride']} stride"
    return Comparison(CARD.name, case, "ms", measured, run.seconds * 1e3, (row["type"],))
