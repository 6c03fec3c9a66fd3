#!/usr/bin/python3
"""Gives gcnsim arrays as NumPy writes them, and has NumPy read them back. $GCNSIM_PROGRAM names the program."""

import io
import itertools
import os
import pathlib
import subprocess
import tempfile
import unittest

import numpy

TYPES = ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
SHAPES = [(), (0,), (2, 0, 3), (5,), (2, 3), (2, 3, 4)]
VERSIONS = [(1, 0), (2, 0), (3, 0)]


class NpyTest(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é")))
        (self.folder / "nothing.s").write_text("s_endpgm\n")

    def launch(self, options):
        words = [os.environ["GCNSIM_PROGRAM"], "run", "nothing.s", "--global=1", "--mode=functional", *options]
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_every_layout_reaches_the_device_as_little_endian_c_order(self):
        random = numpy.random.default_rng(1)
        arrays = []
        options = []
        for kind, ends, order, shape, version in itertools.product(TYPES, "<>", "CF", SHAPES, VERSIONS):
            values = random.integers(0, 2 if kind == "b1" else 120, shape) * (1 + 2j if kind[0] == "c" else 1)
            array = numpy.array(values, dtype=ends + kind, order=order)
            name = f"a{len(arrays)}"
            with open(self.folder / f"{name}.npy", "wb") as file:
                numpy.lib.format.write_array(file, array, version)
            arrays.append(array)
            options += [f"--buffer={name}={name}.npy", f"--dump={name}={name}.out.npy"]
        done = self.launch([*options, "--arg=empty=a3.npy"])
        self.assertEqual(done.returncode, 0, done.stderr)
        for number, array in enumerate(arrays):
            expected = io.BytesIO()
            numpy.save(expected, array.astype(array.dtype.newbyteorder("<"), order="C"))
            self.assertEqual((self.folder / f"a{number}.out.npy").read_bytes(), expected.getvalue(), repr(array))

    def test_what_no_kernel_can_read_is_refused(self):
        for kind in ["U3", "S3", "O", "datetime64[s]", "longdouble", "i4,f4"]:
            numpy.save(self.folder / "odd.npy", numpy.zeros(2, kind))
            done = self.launch(["--arg=x=odd.npy"])
            self.assertEqual(done.returncode, 2, kind)
            self.assertIn("x=odd.npy: its elements are not", done.stderr)


if __name__ == "__main__":
    unittest.main()
