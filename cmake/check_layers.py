#!/usr/bin/env python3
"""Checks that every include runs from a higher folder to a lower one, so that no two folders depend on each other."""

import re
import sys
from pathlib import Path

# Lowest first. Folders that share a line stand side by side, and neither includes the other. The name of a layer alone
# stands for the files directly in it.
ORDER = """
isa
isa/host
isa/instruction
isa/execution
isa/memory
isa/table
isa/encoding
isa/analysis
isa/rewrite
sim
sim/device
sim/policies
sim/residency
sim/launch
sim/memory sim/threads
sim/cu
sim/dispatch sim/hang
sim/modes
sim/sampling
sim/check
sim/gpu
frontend/support frontend/spec
frontend/code_object
frontend/device
frontend/compiler frontend/arguments
frontend/options
frontend/runtime
frontend/launch frontend/opencl frontend/hip
tools/text
tools/analysis
tools/experiment
tools/wording
tools/results
tools/study tools/lesson tools/scaffold
tools/tune
tools/views tools/api
tools/cli tools/python
tools
"""
RANKS = {folder: rank for rank, line in enumerate(ORDER.splitlines()) for folder in line.split()}


def folder_of(file: Path) -> str:
    return "/".join(file.parent.parts[:2])


def violations(root: Path) -> list[str]:
    found = []
    for layer in ("isa", "sim", "frontend", "tools"):
        for path in sorted(path for path in (root / layer).rglob("*") if path.suffix in (".h", ".cpp")):
            file = path.relative_to(root)
            own = folder_of(file)
            if own not in RANKS:
                found.append(f"{file}: {own} has no place in the order of cmake/check_layers.py")
                continue
            for name in re.findall(r'^#include "(.+/.+)"', path.read_text(), re.MULTILINE):
                other = folder_of(Path(name))
                if other != own and RANKS.get(other, len(RANKS) + 1) >= RANKS[own]:
                    found.append(f"{file}: {own} may not include {name}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
