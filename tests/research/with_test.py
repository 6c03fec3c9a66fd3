"""Launches that run together, with --with."""

import re
from pathlib import Path

import h5py
import numpy as np

from command import CommandTest

PAIR = Path(__file__).resolve().parents[2] / "workloads/concurrent"
COMPUTE, STREAM = str(PAIR / "compute.toml"), str(PAIR / "stream.toml")

PIPE = """
kernel void produce(global int* flag, global int* data) {
  data[get_global_id(0)] = 3 * get_global_id(0);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(flag);
}
kernel void consume(global int* flag, global volatile int* data, global int* out) {
  while (atomic_add(flag, 0) < 64) {}
  out[get_global_id(0)] = atomic_add(data + get_global_id(0) % 64, 0) + 1;
}
"""
CONSUMER = (
    "pipe.cl --kernel consume --local 64 --buffer flag=int[1]:0 --buffer data=int[64]:0 --arg flag=@flag "
    "--arg data=@data --set cus=1"
).split()
PRODUCER = "pipe.cl --kernel produce --global 64 --arg flag=@flag --arg data=@data"
# More registers spare the first kernel its spills, and leave the second no room.
GREEDY = """
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void greedy(global float* out, int steps) {
  float x[120];
  for (int k = 0; k < 120; ++k) x[k] = out[get_global_id(0) + k];
  for (int step = 0; step < steps; ++step)
    for (int k = 0; k < 48; ++k) x[k] = x[k] * 0.5f + x[(k + 7) % 48];
  for (int k = 0; k < 120; ++k) x[0] += x[k] * x[k % 48];
  out[get_global_id(0) + 4096] = x[0];
}
kernel void chase(global const uint* next, global uint* out, int steps) {
  uint at = get_global_id(0);
  for (int step = 0; step < steps; ++step) at = next[at];
  out[get_global_id(0)] = at;
}
"""


def in_turn(result):
    return sum(launch["alone_cycles"] for launch in result["launches"])


class With(CommandTest):
    def test_unlike_kernels_gain_and_like_ones_do_not(self):
        mixed = self.json("run", COMPUTE, "--with", STREAM)
        self.assertLess(mixed["cycles"], 0.65 * in_turn(mixed))
        self.assertEqual(mixed["cycles"], max(launch["cycles"] for launch in mixed["launches"]))
        for file, launch in zip((COMPUTE, STREAM), mixed["launches"]):
            alone = self.json("run", file)
            for key in ("instructions", "output_hash"):
                self.assertEqual(launch[key], alone[key])
            self.assertEqual(launch["alone_cycles"], alone["cycles"])
            self.assertEqual(launch["slowdown"], launch["cycles"] / alone["cycles"])
            self.assertEqual(sum(launch["stalls"].values()), launch["wave_cycles"])
            twins = self.json("run", file, "--with", file)
            self.assertAlmostEqual(in_turn(twins) / twins["cycles"], 1, delta=0.1)

    def test_disjoint_masks_leave_only_l2_and_dram_shared(self):
        def slowdowns(first, second):
            result = self.json("run", first, "--cu-mask", "0-29", "--with", f"'{second}' --cu-mask 0xfffffffc0000000")
            self.assertEqual([launch["cu_mask"] for launch in result["launches"]], [[*range(30)], [*range(30, 60)]])
            return [launch["slowdown"] for launch in result["launches"]]

        for slowdown in slowdowns(COMPUTE, COMPUTE):
            self.assertAlmostEqual(slowdown, 1, delta=0.005)
        self.assertGreater(min(slowdowns(STREAM, STREAM)), 1.5)

    def test_a_high_priority_keeps_a_launch_near_its_time_alone(self):
        options = "--global 16384 --arg steps=256"
        words = ["run", COMPUTE, *options.split(), "--set", "cus=2", "--with"]
        self.assertGreater(self.json(*words, f"'{COMPUTE}' {options}")["launches"][1]["slowdown"], 1.7)
        self.assertLess(self.json(*words, f"'{COMPUTE}' {options} --priority high")["launches"][1]["slowdown"], 1.1)

    def test_kernels_that_wait_for_each_other_work_if_they_fit(self):
        self.write("pipe.cl", PIPE)
        words = ["run", *CONSUMER, "--global", "128", "--arg", "out=int[128]:0", "--with", PRODUCER]
        for more in ([], ["--warm"], ["--check"]):
            result = self.json(*words, "--dump", "out=out.npy", *more)
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), 3 * (np.arange(128) % 64) + 1)
            self.assertEqual(["slowdown" in launch for launch in result["launches"]], [False, True])

    def test_and_are_diagnosed_if_not(self):
        self.write("pipe.cl", PIPE)
        words = ["run", *CONSUMER, "--global", "6400", "--priority", "high", "--with", PRODUCER]
        message = self.call(*words, status=3).stderr
        self.assertIn("Kernel 'produce' has 0 groups waiting, and 1 that cannot start", message)

    def test_a_sweep_finds_the_budget_that_is_best_in_company(self):
        self.write("greedy.cl", GREEDY)
        words = "sweep greedy.cl --kernel greedy --global 256 --arg steps=300 --arg out=float[8192]:1".split()
        words += ["--set", "cus=1", "--vgprs", "84,128"]
        other = "greedy.cl --kernel chase --global 256 --arg next=uint[256]:iota --arg steps=1000 --reserve-vgprs 168"
        alone, beside = self.json(*words), self.json(*words, "--with", other)
        self.assertEqual(alone["best"]["budget"], 128)
        self.assertEqual((beside["best"]["budget"], beside["advice"]["action"]), (84, "paste"))
        self.assertIn("Alone, ", beside["verdict"])

    def test_the_views_tell_launches_apart(self):
        small = "--global 256 --arg steps=4"
        words = ["run", COMPUTE, *small.split(), "--set", "cus=1", "--with", f"'{STREAM}' {small}"]
        text = self.call(*words, "--timeline", "--counters", "--trace", "t.json", "--hdf5", "r.h5").stdout
        self.assertIn("A compute, B stream", text)
        self.assertEqual(set(re.findall(r"(?m)^ +\d +\d +([AB])\d+ ", text)), {"A", "B"})
        self.assertIn("wave 4 of stream", (self.folder / "t.json").read_text())
        with h5py.File(self.folder / "r.h5") as file:
            self.assertEqual(file["points/launches.1.kernel"].asstr()[0], "stream")

    def test_a_memory_trace_has_each_line_once_and_in_order(self):
        result = self.json("run", "scale.toml", "--memory-trace", "dram.txt")
        lines = [line.split() for line in (self.folder / "dram.txt").read_text().splitlines()]
        reads = [int(address, 16) for address, kind, _ in lines if kind == "READ"]
        self.assertEqual(64 * len(set(reads)), result["counters"]["dram_read_bytes"])
        self.assertGreaterEqual(len(reads), 4096 * 4 / 64)
        times = [int(time) for _, _, time in lines]
        self.assertEqual(times, sorted(times))

    def test_bad_input_is_refused_with_its_cause(self):
        self.write("loop.toml", 'file = "scale.toml"\nwith = ["loop.toml"]'.replace("scale.toml", "scale.cl"))
        for words, cause in [
            (["--with", "loop.toml"], "only the first launch"),
            (["--with", "absent.toml"], "absent.toml"),
            (["--with", "scale.toml --device rx580"], "give it to the first"),
            (["--with", "scale.toml --vgprs"], "needs a value"),
            (["--with", "scale.toml --arg a=@none"], "no buffer has that name"),
            (["--with", "scale.toml", "--mode", "functional"], "--mode timed"),
            (["--with", "scale.toml", "--what-if"], "whole device"),
            (["--cu-mask", "1"], "are 0 to 0"),
            (["--cu-mask", "0x0"], "no CU"),
            (["--cu-mask", "3-1"], "range"),
            (["--priority", "top"], "low, normal, high"),
        ]:
            self.assertIn(cause, self.refusal("run", "scale.toml", *words))
