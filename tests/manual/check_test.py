#!/usr/bin/python3
"""The check of the manual finds each kind of mistake. The argument is the build folder."""

import sys
import tempfile
import unittest
from pathlib import Path

from examples import failed_examples
from pages import read_page
from references import broken_references

BUILD = Path(sys.argv.pop()).resolve()


def problems(text):
    with tempfile.NamedTemporaryFile("w", suffix=".md") as file:
        print(text, file=file, flush=True)
        page = read_page(Path(file.name))
        return "\n".join([*broken_references(page, BUILD / "bin/gcnsim"), *failed_examples(page, BUILD)])


class CheckTest(unittest.TestCase):
    def test_a_true_page_passes(self):
        self.assertEqual("", problems(
            "# A `b`\n[c](#a-b) `run --vgprs 4`\n```toml\n# d.toml\ne\nf\n```\n```console\n$ cat d.toml\n...\nf\n```\n"
            "```sh\n# Needs root; tools/dev slurm checks this.\nfalse\n```"))

    def test_reports_of_progress_are_not_output(self):
        command = r"printf 'Simulating: 8%%\nSimulating 11 binaries: 36%%, about 11 s left\na\n'"
        self.assertEqual("", problems(f"```console\n$ {command}\na\n```"))

    def test_each_mistake_is_named(self):
        for text, complaint in [
            ("[a](absent.md)", "leads nowhere"),
            ("[a](#absent)", "leads nowhere"),
            ("`devices --vgprs`", "no --vgprs"),
            ("`--" "absent`", "no --absent"),
            ("`GCNSIM" "_ABSENT`", "_ABSENT"),
            ("`sim/absent.h`", "no sim/absent.h"),
            ("```sh\ntools/dev absent\n```", "no absent"),
            ("a\n\n    gcnsim devices", "must be fenced"),
            ("```sh\ngcnsim run absent.cl\ntrue\n```", ":1: the block ended with status 2"),
            ("```console\n$ echo a\nb\n```", "-b\n+a"),
        ]:
            with self.subTest(text):
                self.assertIn(complaint, problems(text))


if __name__ == "__main__":
    unittest.main()
