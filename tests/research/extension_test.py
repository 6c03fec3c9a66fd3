"""A finished study that is given more values."""

import h5py
import numpy as np

from command import CommandTest


class Extension(CommandTest):
    def study(self, vary, out="out.h5", top="profile = true", *words):
        self.write("study.toml", f'{top}\nlaunch = ["scale.toml"]\n[vary]\n{vary}\n')
        return ["study", "study.toml", "--out", out, *words]

    def tables(self, name):
        found = {}

        def add(path, item):
            if isinstance(item, h5py.Dataset) and "/host." not in path:
                found[path] = item[:]

        with h5py.File(self.folder / name) as file:
            file.visititems(add)
        return found

    def assert_same_as_fresh(self, vary, top="profile = true"):
        self.json(*self.study(vary, "fresh.h5", top), "--overwrite")
        np.testing.assert_equal(self.tables("out.h5"), self.tables("fresh.h5"))

    def test_only_the_new_points_run_and_the_file_is_as_if_fresh(self):
        self.json(*self.study('cus = [1, 4]\n"local.x" = [64, 2048]'))
        wider = 'cus = [4, 2, 1]\n"local.x" = [128, 64, 2048]'
        self.assertEqual(self.json(*self.study(wider), "--dry-run")["reused"], 4)
        result = self.json(*self.study(wider))
        self.assertEqual((result["points"], result["reused"], result["failed"]), (9, 4, 3))
        self.assertEqual(self.json(*self.study(wider))["reused"], 9)
        self.assert_same_as_fresh(wider)

    def test_shards_and_constraints(self):
        top = 'where = ["cus * TILE < 8"]'
        self.json(*self.study('cus = [1, 4]\n"defines.TILE" = [1, 2]', top=top))
        before = (self.folder / "out.h5").read_bytes()
        wider = 'cus = [1, 2, 4]\n"defines.TILE" = [1, 2, 4]'
        words = self.study(wider, top=top)
        first = self.json(*words, "--shard", "1/2")
        self.assertIn("cannot merge yet", self.refusal("merge", *words[1:]))
        self.assertEqual((self.folder / "out.h5").read_bytes(), before)
        second = self.json(*words, "--shard", "2/2")
        self.assertEqual((first["reused"] + second["reused"], self.json("merge", *words[1:])["points"]), (3, 6))
        self.assert_same_as_fresh(wider, top)

    def test_nothing_is_reused_or_lost_after_any_other_change(self):
        self.json(*self.study("cus = [1, 4]"))
        before = (self.folder / "out.h5").read_bytes()
        for vary in ("cus = [1, 2]", "cus = [1, 4]\nvgprs = [32]", '"l1.kib" = [1, 4, 8]'):
            self.assertIn("another study", self.refusal(*self.study(vary)))
        self.write("scale.cl", (self.folder / "scale.cl").read_text().replace("by *", "2 * by *"))
        self.assertIn("another study", self.refusal(*self.study("cus = [1, 4, 8]")))
        self.assertEqual((self.folder / "out.h5").read_bytes(), before)
