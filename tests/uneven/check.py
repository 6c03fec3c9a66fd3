#!/usr/bin/python3
"""Sets the default mode against full simulation, on generated launches and on sweeps of them."""
import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

sys.dont_write_bytecode = True
from generator import generate  # noqa: E402

MEAN_ERROR, WORST_ERROR, COVERED, WORST_PICK = 0.02, 0.08, 0.95, 0.02
MEAN_SPEED_UP, MOST_SLOWDOWN = 3.0, 1.3
# Fewer launches say too little of speed.
LAUNCHES_TO_JUDGE_SPEED = 100
# A sweep runs each launch four times.
SWEEP_BUDGETS, SWEEP_SIZE = "--vgprs=24,48,128", 0.6

T = TypeVar("T")


@dataclass(frozen=True)
class Comparison:
    error: float
    stated_error: float
    speed_up: float
    has_same_bottleneck: bool


class Checker:
    def __init__(self, program: Path) -> None:
        self._program = program

    def _both_modes(self, command: str, arguments: Sequence[str]) -> list[Any]:
        def document(*options: str) -> Any:
            words = [str(self._program), command, "--json", *arguments, *options]
            done = subprocess.run(words, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
            return json.loads(done.stdout)

        return [document(), document("--mode=timed")]

    def compare(self, seed: int) -> Comparison:
        launch = generate(seed)
        with tempfile.TemporaryDirectory() as folder:
            default, full = self._both_modes("run", launch.save(Path(folder)) + ["--vgprs=24"] * launch.spills)
        found = Comparison(error=default["cycles"] / full["cycles"] - 1,
                           stated_error=(default["sampling"] or {}).get("estimated_error", 0),
                           speed_up=full["host"]["simulate_seconds"] / default["host"]["simulate_seconds"],
                           has_same_bottleneck=default["bottleneck"] == full["bottleneck"])
        bottleneck = "" if found.has_same_bottleneck else f"; {default['bottleneck']} for {full['bottleneck']}"
        print(f"launch {seed:3}: {found.error:+6.1%}, stated {found.stated_error:5.1%}, {found.speed_up:4.1f} times as "
              f"fast as {full['host']['simulate_seconds']:4.1f} s; {launch.description}{bottleneck}", flush=True)
        return found

    def loss_of_pick(self, seed: int) -> float:
        launch = generate(seed, SWEEP_SIZE)
        with tempfile.TemporaryDirectory() as folder:
            default, full = self._both_modes("sweep", launch.save(Path(folder)) + [SWEEP_BUDGETS, "--jobs=1"])
        true_cycles = {point["budget"]: point["cycles"] for point in full["points"] if "cycles" in point}
        loss: float = true_cycles[default["best"]["budget"]] / min(true_cycles.values()) - 1
        print(f"sweep {seed:3}: the pick loses {loss:.1%}; {launch.description}", flush=True)
        return loss


def for_each_seed(work: Callable[[int], T], first: int, count: int) -> list[T]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, range(first, first + count)))


def judge(figure: str, is_met: bool) -> bool:
    print(figure if is_met else f"{figure}: MISSED")
    return is_met


def judge_launches(found: list[Comparison]) -> list[bool]:
    errors = [abs(one.error) for one in found]
    covered = sum(abs(one.error) <= one.stated_error for one in found) / len(found)
    speed_up = statistics.geometric_mean(one.speed_up for one in found)
    slowest = 1 / min(one.speed_up for one in found)
    print(f"The bottleneck is the same in {sum(one.has_same_bottleneck for one in found)} of {len(found)}")
    verdicts = [judge(f"Mean error {statistics.mean(errors):.2%}", statistics.mean(errors) <= MEAN_ERROR),
                judge(f"Worst error {max(errors):.1%}", max(errors) <= WORST_ERROR),
                judge(f"The stated error, {statistics.mean(one.stated_error for one in found):.1%} on average, covers "
                      f"the true one in {covered:.1%}", covered >= COVERED)]
    if len(found) >= LAUNCHES_TO_JUDGE_SPEED:
        verdicts += [judge(f"The default is {speed_up:.2f} times as fast (geometric mean)", speed_up >= MEAN_SPEED_UP),
                     judge(f"At worst it takes {slowest:.2f} times as long", slowest <= MOST_SLOWDOWN)]
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcnsim", type=Path)
    parser.add_argument("--launches", type=int, default=200)
    parser.add_argument("--sweeps", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    checker = Checker(options.gcnsim)
    launches = for_each_seed(checker.compare, options.first_seed, options.launches)
    losses = for_each_seed(checker.loss_of_pick, options.first_seed, options.sweeps)
    verdicts = judge_launches(launches) if launches else []
    if losses:
        verdicts.append(judge(f"A sweep's pick loses at most {max(losses):.1%}", max(losses) <= WORST_PICK))
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
