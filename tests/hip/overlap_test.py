#!/usr/bin/python3 -B
"""Kernels and copies of different streams."""

import json
import unittest

from programs import ProgramTest


class Overlap(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.build("overlap.hip", "overlap", "-pthread")

    def test_events_show_the_overlap_and_each_kernel_has_its_own_counters(self):
        print(self.passes("overlap", "events", options=["--summary", "summary.json"]).stdout)
        kernels = json.loads((self.folder / "summary.json").read_text())["kernels"]
        self.assertEqual([(kernel["launches"], kernel["overlapped"]) for kernel in kernels], [(2, 1), (2, 1)])
        read = {kernel["kernel"].split("::")[-1][:7]: kernel["counters"]["dram_read_bytes"] for kernel in kernels}
        self.assertLess(read["compute"], 1e5)
        self.assertGreater(read["sum_row"], 2 * 0.9 * 48 * 61440 * 16)

    def test_streams_share_the_device(self):
        for case in "copies priorities masks mutual_wait late_partner host_watches_memory".split():
            with self.subTest(case):
                self.passes("overlap", case)

    def test_the_check_passes_over_kernels_that_need_each_other(self):
        self.assertIn("alone it does not end", self.passes("overlap", "mutual_wait", options=["--check"]).stderr)

    def test_kernels_that_cannot_both_fit_are_diagnosed(self):
        self.assertIn("must fit the device together", self.passes("overlap", "no_room").stderr)

    def test_a_fault_stops_the_kernel_beside_it(self):
        self.assertIn("failed beside it", self.passes("overlap", "fault").stderr)

    def test_what_is_pending_at_the_exit_runs_and_prints(self):
        lines = [line for line in self.passes("overlap", "printing").stdout.splitlines() if "says" in line]
        said = [(0, 0)] + [(1, line) for line in range(8)]
        expected = [
            f"speaker {who} says line {line} of a long enough message to need several pieces" for who, line in said
        ]
        self.assertEqual(sorted(lines), sorted(2 * expected))


if __name__ == "__main__":
    unittest.main()
