"""L1 throughput by access pattern, as speed over that of scattered dword loads on the same card."""
from comparison import Comparison, Row
from simulator import KERNELS, Card, Simulator

FILE = "perftest.csv"
# Everything hits L1, so the ratios depend on the CU alone.
CARDS = {
    "AMD GCN2 (R9 390X)": Card("R9 390X", "r9-290x"),
    "AMD GCN3 (R9 Fury 56 CU)": Card("R9 Fury", "r9-nano"),
    "AMD GCN4 (RX 480)": Card("RX 480", "rx580"),
    "AMD GCN5 (Vega Frontier Edition)": Card("Vega FE", "vega64"),
    "AMD GCN5 7nm (Radeon VII)": Card("Radeon VII", "mi50"),
}
CUS = 1
GROUPS_PER_CU = 80
REFERENCE = ("ByteAddressBuffer.Load", "random")


def seconds(simulator: Simulator, card: Card, load: str, pattern: str) -> float:
    width = next((digit for digit in load if digit.isdigit()), "1")
    defines = {"WIDTH": width, "PATTERN": pattern.upper(), "RAW": int(load.startswith("ByteAddressBuffer"))}
    return simulator.run(card.with_settings(f"cus={CUS}"), KERNELS / "loads.cl", defines, "--mode=timed",
                         f"--global={256 * CUS * GROUPS_PER_CU}", "--local=256", "--arg=zero=0",
                         f"--arg=start={4 if 'unaligned' in load else 0}").seconds


def compare(row: Row, simulator: Simulator) -> Comparison | None:
    card, case = CARDS[row["device"]], (row["load"], row["pattern"])
    if case == REFERENCE:
        return None
    speed = seconds(simulator, card, *REFERENCE) / seconds(simulator, card, *case)
    return Comparison(card.name, ", ".join(case), "times", float(row["speed_vs_rgba8_random"]), speed,
                      (row["pattern"],))
