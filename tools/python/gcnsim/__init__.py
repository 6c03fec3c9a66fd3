"""Finds the fastest form of a GPU kernel on a model of an AMD GCN or CDNA card, and says why.

    y = numpy.zeros(65536, numpy.float32)
    result = gcnsim.run("saxpy.cl", grid=65536, group=256, args={"alpha": 2.0, "x": x, "y": y}, device="mi50")
    result.cycles, result.occupancy.waves_per_cu

A result's attributes are the keys that the command prints with --json. Bad input raises InputError, and a kernel that
faults or hangs raises Fault.
"""

import os
from pathlib import Path

from . import _native
from ._calls import devices, disasm, occupancy, run, sweep
from ._launch import load_plugin
from ._native import Fault, InputError
from ._results import Record, Result, Results, RunResult, SweepResult, TuneResult
from ._searches import read_results, study, tune

__version__ = _native.version
workloads = Path(os.fsdecode(_native.installed("share/gcnsim/workloads")))
"""The folder of the bundled kernels and launch files."""

__all__ = [
    "Fault",
    "InputError",
    "Record",
    "Result",
    "Results",
    "RunResult",
    "SweepResult",
    "TuneResult",
    "devices",
    "disasm",
    "load_plugin",
    "occupancy",
    "read_results",
    "run",
    "study",
    "sweep",
    "tune",
    "workloads",
]
