#!/usr/bin/python3
"""Runs Debian's OpenCL clients under `gcnsim exec`, and checks what they say.

Exits with 1 if any check fails.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
FUNCTIONAL = ["--mode", "functional"]


class Failure(Exception):
    """A client did not do what it should."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


@dataclass(frozen=True)
class Bench:
    """The program under test, and an empty folder to run it in."""

    program: Path
    folder: Path

    def gcnsim(self, *arguments: str) -> str:
        """Returns the standard output, without colours."""
        done = subprocess.run(
            [self.program, *arguments], cwd=self.folder, text=True,
            capture_output=True, stdin=subprocess.DEVNULL,
            env=os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")})
        require(done.returncode == 0,
                f"exit status {done.returncode}\n{done.stdout}{done.stderr}")
        return re.sub("\x1b\\[[0-9;]*m", "", done.stdout)

    def exec(self, options: list[str], *command: str) -> str:
        return self.gcnsim("exec", "--summary", "summary.json", *options,
                           "--", *command)

    def kernels(self) -> list[dict[str, Any]]:
        """The rows of the latest summary."""
        summary = json.loads((self.folder / "summary.json").read_text())
        return list(summary["kernels"])

    def check_replay(self, launches: str, buffer: str) -> str:
        """Compares the only launch in a folder with the client's output."""
        [launch] = map(str, (self.folder / launches).glob("*.toml"))
        self.gcnsim("run", launch, "--dump", f"{buffer}=replayed.npy")
        replayed, output = [np.load(self.folder / name)
                            for name in ("replayed.npy", "output.npy")]
        require(np.array_equal(replayed, output), "the replay differs")
        return launch


def clinfo(bench: Bench) -> str:
    targets = {"hd7970": "gfx600", "r9-nano": "gfx803", "mi50": "gfx906"}
    for device, target in targets.items():
        text = bench.exec(["--device", device], "clinfo")
        require(re.search(f"Device Name .*{target}", text), text)
        # This is how clinfo shows a failed query, or one of the wrong size.
        errors = re.findall("<.*(?:error|mismatch).*>", text)
        require(not errors, "\n".join(errors))
    return f"no failed query on {len(targets)} devices"


def clpeak(bench: Bench) -> str:
    """Its events must give simulated time, so that it finds the peak."""
    peak_gflops = 64 * 2  # one CU's lanes, each fusing two operations at 1 GHz
    text = bench.exec(
        ["--set", "cus=1", "--set", "clock_mhz=1000", "--mode", "sampled"],
        "clpeak", "--use-event-timer", "--compute-sp")
    rates = [float(rate) for rate in re.findall(r"float\d* +: (\S+)", text)]
    require(len(rates) == 5, text)
    require(0.9 * peak_gflops < max(rates) <= peak_gflops, text)
    return f"{max(rates)} of {peak_gflops} GFLOPS"


def clblast_test(routine: str, bench: Bench) -> str:
    text = bench.exec(FUNCTIONAL, f"clblast_test_{routine}")
    passed, skipped, failed = [
        sum(map(int, re.findall(rf"(\d+) test\(s\) {outcome}", text)))
        for outcome in ("passed", "skipped", "failed")]
    require(passed > 0 and failed == 0, text)
    return f"{passed} passed, {skipped} skipped"


def clblast_tuner(bench: Bench) -> str:
    text = bench.exec([], "clblast_tuner_xaxpy", "-n", "262144", "-runs", "1")
    [results] = bench.folder.glob("clblast_xaxpy*.json")
    timed = len(json.loads(results.read_text())["results"])
    require(f"Found {timed} configuration(s)" in text, text)
    return f"{timed} configurations timed"


def clblast_replay(bench: Bench) -> str:
    bench.exec(["--capture", "launches"],
               sys.executable, str(HERE / "clblast_gemm.py"), "output.npy")
    (bench.folder / "launches").rename(bench.folder / "moved")
    launch = bench.check_replay("moved", "cgm")
    sweep = json.loads(bench.gcnsim("sweep", launch, "--json"))
    vgprs = {point["vgprs"] for point in sweep["points"]
             if point["status"] == "ok"}
    require(len(vgprs) > 2 and sweep["same_output"], sweep["verdict"])
    return f"same output, also with {min(vgprs)} to {max(vgprs)} VGPRs"


def pyopencl(bench: Bench) -> str:
    def vgprs_used(options: list[str], origin: str) -> int:
        text = bench.exec(options, sys.executable,
                          str(HERE / "pyopencl_client.py"), "output.npy")
        require(text.strip() == origin, f"expected {origin}, not {text}")
        [row] = [row for row in bench.kernels() if row["kernel"] == "reverse"]
        return int(row["vgprs"])

    budget = 32
    free = vgprs_used([], "compiled")
    bound = vgprs_used(["--vgprs", str(budget), "--capture", "launches",
                        "--capture-kernel", "reverse"], "cached")
    require(bound <= budget < free, f"{free} VGPRs, then {bound}")
    bench.check_replay("launches", "out")
    return f"{free} VGPRs, then {bound} from its cached binary"


CHECKS: dict[str, Callable[[Bench], str]] = {
    "clinfo": clinfo,
    "clpeak": clpeak,
    **{routine: partial(clblast_test, routine)
       for routine in ("xaxpy", "xdot", "xgemv", "xgemm")},
    "tuner": clblast_tuner,
    "replay": clblast_replay,
    "pyopencl": pyopencl,
}


def passes(name: str, program: Path) -> bool:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        try:
            remark = CHECKS[name](Bench(program, Path(folder)))
        except Failure as failure:
            print(f"{name}: FAILED: {failure}", flush=True)
            return False
    print(f"{name}: {remark} ({time.monotonic() - start:.0f} s)", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcnsim", type=Path, help="the gcnsim program")
    parser.add_argument("checks", nargs="*", metavar="CHECK",
                        help=f"of {', '.join(CHECKS)}; by default all")
    options = parser.parse_args()
    if unknown := set(options.checks) - set(CHECKS):
        parser.error(f"there is no check {min(unknown)}")
    results = [passes(name, options.gcnsim.resolve())
               for name in options.checks or CHECKS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
