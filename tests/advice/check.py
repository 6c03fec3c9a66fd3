#!/usr/bin/python3
"""Looks for advice that a launch's own what-if figures contradict, in the workloads and the lessons' experiments."""

import argparse
import json
import pathlib
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from typing import Any

from claims import contradictions, gains_of, omissions

WORKLOADS = pathlib.Path(__file__).resolve().parents[2] / "workloads"


def launches() -> Iterator[tuple[str, pathlib.Path, list[str]]]:
    """Each has a name, such as `gemm`, `bottlenecks/alu` or `02-latency/chase32`, a folder and the words of `run`."""
    for file in sorted(WORKLOADS.rglob("*.toml")):
        name = file.relative_to(WORKLOADS).with_suffix("")
        if name.parts[0] not in ("lessons", "studies", "tuning"):
            yield str(name), file.parent, [file.name]
        elif file.name == "lesson.toml":
            for section in tomllib.loads(file.read_text())["section"]:
                for experiment, _, command in section.get("experiments", []):
                    # --what-if is only for a launch that has the whole device.
                    if command.startswith("run ") and "--with" not in command:
                        yield f"{file.parent.name}/{experiment}", file.parent, shlex.split(command)[1:]


def problems_of(program: pathlib.Path, folder: pathlib.Path, words: list[str]) -> list[str]:
    def run(*options: str) -> Any:
        command = [str(program), "run", *words, *options, "--json"]
        return json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout)

    measured = run("--what-if")
    gains = gains_of(measured)
    with_figures = contradictions(measured["verdict"], gains) + omissions(measured["verdict"], gains)
    return contradictions(run()["verdict"], gains) + [f"with --what-if: {problem}" for problem in with_figures]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=pathlib.Path)
    parser.add_argument("names", nargs="*", help="the launches to check, or folders of them (default: all)")
    arguments = parser.parse_args()
    chosen = list(launches())
    for name in arguments.names:
        if not any(name in (launch, launch.split("/")[0]) for launch, _, _ in chosen):
            parser.error(f"there is no launch '{name}'")
    if arguments.names:
        chosen = [launch for launch in chosen if {launch[0], launch[0].split("/")[0]} & set(arguments.names)]
    failures = 0
    for name, folder, words in chosen:
        problems = problems_of(arguments.program.resolve(), folder, words)
        failures += bool(problems)
        print(f"{name}: {'CONTRADICTED' if problems else 'ok'}", *problems, sep="\n  ", flush=True)
    print(f"The figures contradict the advice on {failures} of {len(chosen)} launches.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
