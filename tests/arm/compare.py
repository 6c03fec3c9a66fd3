#!/usr/bin/env python3
"""Runs every workload on two builds of gcnsim, and fails unless they give the same cycles, counters and output.

Usage: compare.py NATIVE -- OTHER...   where OTHER is a command, such as an emulator and a program.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parents[2] / "workloads"
FIGURES = ("cycles", "instructions", "stalls", "counters", "output_hash")


def cases() -> list[list[str]]:
    launches = sorted([*WORKLOADS.glob("*.toml"), *WORKLOADS.glob("bottlenecks/*.toml")])
    timed = [[str(launch), "--mode=timed"] for launch in [*launches, WORKLOADS / "tutorial/lbm.toml"]]
    # This card flushes denormals, which ARM does in software.
    flushing = [[str(launch), "--mode=functional", "--device=r9-nano"] for launch in sorted(WORKLOADS.glob("*.toml"))]
    # An emulator needs a quarter of an hour for the whole matrix product.
    matrix = [[str(WORKLOADS / "cdna/attention.toml")], [str(WORKLOADS / "cdna/matrix_gemm.toml"), "--arg=depth=64"]]
    return timed + flushing + matrix


def figures(program: list[str], case: list[str]) -> list[object]:
    result = subprocess.run([*program, "run", *case, "--json"], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(program + case)} failed:\n{result.stderr}")
    document = json.loads(result.stdout)
    return [document[key] for key in FIGURES if key in document]


def main() -> int:
    native, _, *other = sys.argv[1:]

    def agree(case: list[str]) -> bool:
        same = figures([native], case) == figures(other, case)
        print("same" if same else "DIFFERENT", Path(case[0]).relative_to(WORKLOADS), *case[1:], flush=True)
        return same

    with ThreadPoolExecutor(cpu_count()) as pool:
        verdicts = list(pool.map(agree, cases()))
    print(f"{sum(verdicts)} of {len(verdicts)} launches are the same on both")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
