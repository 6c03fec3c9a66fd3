#!/usr/bin/python3
"""Opens the files that users of gcnsim 0.1.0 have stored. $GCNSIM_PROGRAM names the program.

0.1.0/make.sh shows how that release made them. Times are never compared with it, since the model may improve.
"""

import csv
import io
import json
import lzma
import math
import os
import pathlib
import shutil
import subprocess
import tempfile
import tomllib
import unittest

import h5py
import numpy

RELEASE = pathlib.Path(__file__).resolve().parent / "0.1.0"
PROGRAM = os.environ["GCNSIM_PROGRAM"]
SOURCE_KINDS = ("documented", "measured", "calibrated", "assumed")


def flattened(tree, prefix=""):
    """Leaves by their dotted keys. A parameter's value with its source is one leaf."""
    leaves = {}
    for key, value in tree.items():
        is_branch = isinstance(value, dict) and "value" not in value
        leaves |= flattened(value, f"{prefix}{key}.") if is_branch else {prefix + key: value}
    return leaves


def picked(row, keys):
    return {key: row[key] for key in keys}


def cells(dataset):
    missing = dataset.attrs["missing"]
    values = (dataset.asstr() if dataset.dtype == object else dataset)[:].tolist()
    return [None if value == missing or isinstance(value, float) and math.isnan(value) else value for value in values]


def rows(table):
    return [dict(zip(table, row)) for row in zip(*map(cells, table.values()))]


def units(file):
    """Of every column of every table."""
    paths = []
    file.visit(paths.append)
    return {path: file[path].attrs["units"] for path in paths if isinstance(file[path], h5py.Dataset)}


class ReleaseTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é")))
        shutil.copytree(RELEASE, self.folder, dirs_exist_ok=True)
        for packed in self.folder.glob("expected/*.xz"):
            packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))

    def gcnsim(self, *words, status=0):
        done = subprocess.run([PROGRAM, *words], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def json(self, *words):
        return json.loads(self.gcnsim(*words, "--json"))

    def open(self, name):
        return self.enterContext(h5py.File(self.folder / name))

    def assert_has(self, row, expected):
        self.assertEqual(picked(row, expected), expected)

    def assert_same_array(self, name, expected):
        numpy.testing.assert_array_equal(numpy.load(self.folder / name), expected, name, strict=True)

    def test_every_key_of_a_launch_file_has_its_effect(self):
        then = flattened(json.loads((RELEASE / "expected/launch.json").read_text()))
        for launch in ("launch/tables.toml", "launch/strings.toml"):
            with self.subTest(launch):
                results = launch + ".h5"
                now = flattened(self.json("run", launch, "--hdf5", results))
                self.assertEqual(then.keys() - now.keys(), set())
                self.assert_has(now, picked(then, ["kernel", "device", "mode", "global", "local", "lds_bytes",
                                                   "vgprs_allocated", "check.warnings", "output_hash"]))
                self.assertEqual(now["counters.l2_misses"], 0, "the launch is warm")
                for dump in ("seen.npy", "pool.npy"):
                    self.assert_same_array(f"launch/{dump}", numpy.load(RELEASE / "expected" / dump))
                    (self.folder / "launch" / dump).unlink()
                file = self.open(results)
                self.assert_has(rows(file["points"])[0], {"budget": 64, "sgpr_budget": 72})
                self.assert_has(rows(file["devices"])[0], {"cus": 2, "l1.kib": 8, "scheduler": "two-level"})
                self.assertIn("after 200000 cycles", self.gcnsim("run", launch, "--arg", "steps=100000", status=3))

    def read_device(self, name):
        device, = self.json("devices", name)["devices"]
        return device.pop("parameters") | device

    def test_a_complete_device_file_gives_every_parameter(self):
        path, = RELEASE.glob("capture/devices/*.toml")
        named = flattened(tomllib.loads(path.read_text()))
        del named["format"]
        self.assert_has(self.read_device(path), named)

    def test_a_device_file_changes_its_base_only_where_it_says(self):
        named = flattened(tomllib.loads((RELEASE / "cut-down.toml").read_text()))
        del named["format"]
        expected = self.read_device(named.pop("base"))
        listing = self.gcnsim("devices", "cut-down.toml")
        for key, value in named.items():
            if isinstance(value, dict):
                kind, = value.keys() & SOURCE_KINDS
                self.assertIn(f"= {value['value']}  # {kind}: {value[kind]}\n", listing)
                value = value["value"]
            expected[key] = value
        self.assertEqual(self.read_device("cut-down.toml"), expected)

    def test_a_capture_replays_to_what_its_program_read_back(self):
        for launch, kernel, device in (("001", "blend", {"name": "cut down", "cus": 4}),
                                       ("002", "linked", {"name": "cut down", "cus": 4}),
                                       ("003", "blend", {"name": "r9-290x", "cus": 3})):
            with self.subTest(launch):
                self.gcnsim("run", f"capture/{launch}-{kernel}.toml", "--dump", "out=out.npy", "--hdf5", f"{launch}.h5")
                self.assert_same_array("out.npy", numpy.loadtxt(RELEASE / f"expected/{kernel}.txt", "int32").ravel())
                self.assert_has(rows(self.open(f"{launch}.h5")["devices"])[0], device)

    def test_a_study_file_gives_the_same_points_outputs_and_columns(self):
        for study in ("study", "folder"):
            with self.subTest(study):
                self.gcnsim("study", f"study/{study}.toml", "--out", f"{study}.h5")
                then, now = self.open(f"expected/{study}.h5"), self.open(f"{study}.h5")
                self.assert_has(units(now), units(then))
                varied = list(then.attrs["varied"])
                self.assertEqual(list(now.attrs["varied"]), varied)
                keys = ["launch", *varied, "kernel", "mode", "local", "output_hash"]
                self.assertEqual(*([picked(row, keys) | {"ran": row["status"] == "ok"} for row in rows(file["points"])]
                                   for file in (now, then)))
                keys = ["name", "target", "cus", "simd.vgprs", "l2.replacement"]
                self.assertEqual(*([picked(row, keys) for row in rows(file["devices"])] for file in (now, then)))

    def test_old_results_pair_with_new_ones_and_are_not_overwritten(self):
        stored = (self.folder / "expected/study.h5").read_bytes()
        self.assertIn("--overwrite", self.gcnsim("study", "study/study.toml", "--out", "expected/study.h5", status=2))
        self.assertEqual((self.folder / "expected/study.h5").read_bytes(), stored)
        self.gcnsim("study", "study/study.toml", "--out", "new.h5")
        report = self.json("report", "expected/study.h5", "new.h5")
        self.assert_has(report, {"only_in_first": 0, "only_in_second": 0})
        then, now = (cells(self.open(name)["points/seconds"]) for name in ("expected/study.h5", "new.h5"))
        self.assertEqual([pair["speed_up"] for pair in report["pairs"]],
                         [old and old / new for old, new in zip(then, now)])

    def test_a_report_has_every_cell_of_a_results_file(self):
        for name, count in (("study", 8), ("folder", 4), ("sweep", 3)):
            with self.subTest(name):
                path = f"expected/{name}.h5"
                stored = rows(self.open(path)["points"])
                self.assertEqual(len(stored), count)
                printed = csv.DictReader(io.StringIO(self.gcnsim("report", path, "--csv")))
                for row, point, line in zip(stored, self.json("report", path)["points"], printed, strict=True):
                    self.assert_has(point, row)
                    self.assertEqual({key: type(row[key])(line[key]) if line[key] else None for key in row}, row)
                text = " ".join(self.gcnsim("report", path, "--html", "page.html").split())
                self.assertRegex(text, f"{count} points .*from gcnsim 0.1.0")
                self.assertIn("from gcnsim 0.1.0", (self.folder / "page.html").read_text())

    def test_every_key_of_a_lesson_file_has_its_effect(self):
        lesson = self.json("lesson", "./lesson.toml")
        written = tomllib.loads((RELEASE / "lesson.toml").read_text())
        self.assert_has(lesson, picked(written, ["title", "question"]) | {"holds": True})
        self.assertEqual(lesson["try"]["text"], written["try"]["text"])
        self.assertRegex(lesson["try"]["command"], "sweep .*é/study/scale.toml'? --reserve-vgprs 64,128$")
        for section, source in zip(lesson["sections"], written["section"], strict=True):
            self.assertEqual(section["heading"], source["heading"])
            self.assertEqual([claim["claim"] for claim in section["claims"]], source["claims"])
            self.assertEqual([[each["name"], each["label"]] for each in section["experiments"]],
                             [each[:2] for each in source["experiments"]])
        self.assertRegex(" ".join(self.gcnsim("lesson", "./lesson.toml").split()),
                         "resident of the slots A quarter of the file 16 40.0% The whole file 4 10.0% "
                         "resident A quarter of the file #+ The whole file #+ "
                         "A CU holds 4 times as many waves, in `{braces}`. an indented line .*"
                         "waves On paper 8 In between, 20.0% of the slots are filled.")


if __name__ == "__main__":
    unittest.main()
