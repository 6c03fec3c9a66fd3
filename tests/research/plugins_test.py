"""Projects from `gcnsim plugin new`, and their libraries in every way of using gcnsim."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py

from command import GCNSIM, CommandTest

KINDS = (
    "scheduler allocation register-file placement throttle fetch-arbiter replacement bypass prefetcher dram-scheduler "
    "observer spill-policy"
).split()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples/plugins"
CLIENT = Path(GCNSIM).parent / "opencl_client"
HEAD = '#include <stdexcept>\n#include "sim/policies/policy.h"\nusing namespace gcnsim::sim;\n'
BAD = {
    "illegal": "struct P : SchedulingPolicy { int pick(const Candidates&) override { return 60; } };\n"
    'struct Q : SchedulingPolicy { int pick(const Candidates&) override { throw std::runtime_error("oops"); } };\n'
    'bool r = register_policy<P>("illegal") && register_policy<Q>("throws");',
    "taken": 'auto c = declare_counter({"waves", "", ""});',
    "early": 'int n = [] { throw std::runtime_error("too soon"); return 0; }();',
}


class Plugins(CommandTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="gcnsim plug-ins ")
        cls.addClassCleanup(folder.cleanup)
        cls.top = Path(folder.name)
        lines = ["cmake_minimum_required(VERSION 3.25)", "project(all CXX)", "enable_testing()"]
        for kind in KINDS:
            cls.build(GCNSIM, "plugin", "new", kind, f"my-{kind}")
            lines.append(f"add_subdirectory(my-{kind})")
        lines += ["find_package(gcnsim REQUIRED)", f'add_subdirectory("{EXAMPLES}" examples)']
        for name, text in BAD.items():
            (cls.top / f"{name}.cpp").write_text(HEAD + text)
            lines.append(f"add_library({name} MODULE {name}.cpp)\ntarget_link_libraries({name} gcnsim::plugin)")
        (cls.top / "CMakeLists.txt").write_text("\n".join(lines))
        cls.build("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_BUILD_TYPE=None")
        cls.build("cmake", "--build", "build")
        cls.scheduler = str(cls.top / "build/my-scheduler/my-scheduler.so")

    @classmethod
    def build(cls, *command):
        result = subprocess.run(command, cwd=cls.top, text=True, capture_output=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def bad(self, name):
        return str(self.top / f"build/lib{name}.so")

    def test_each_new_project_passes_its_own_test(self):
        self.assertIn(
            f"0 tests failed out of {len(KINDS)}",
            self.build("ctest", "--test-dir", "build", "-j2", "--output-on-failure"),
        )

    def test_a_project_is_never_written_over(self):
        self.assertIn("left as it is", self.refusal("plugin", "new", "bypass", str(self.top / "my-bypass")))
        self.assertIn("did you mean", self.refusal("plugin", "new", "schedular", "x"))
        self.assertIn("cannot name a policy", self.refusal("plugin", "new", "bypass", 'a"b'))

    def test_parameters_and_counters_appear_everywhere(self):
        self.write(
            "s.toml", 'launch = ["scale.toml"]\n[vary]\nscheduler = ["my-scheduler"]\n"my_scheduler.crowd" = [1, 64]'
        )
        study = ["study", "s.toml", "--out", "s.h5", "--plugin", self.scheduler]
        self.call(*study)
        with h5py.File(self.folder / "s.h5") as file:
            self.assertEqual(list(file["devices/my_scheduler.crowd"]), [1, 64])
            cycles, calls = file["points/cycles"][:], file["points/counters.my_scheduler_calls"]
            self.assertEqual(calls.attrs["units"], "calls")
            self.assertGreater(calls[0], 0)
        # No SIMD has a crowd of 64, so that one is GCN's own rule.
        self.assertEqual(cycles[1], self.json("run", "scale.toml")["cycles"])
        self.assertNotEqual(cycles[0], cycles[1])
        self.assertIn("my_scheduler_calls", self.call("report", "s.h5", "--csv").stdout)
        self.assertIn(
            "my_scheduler_calls", self.call("run", "scale.toml", "--plugin", self.scheduler, "--counters").stdout
        )
        self.write(
            "card.toml",
            self.call("devices", "mi50", "--plugin", self.scheduler, "--set", "my_scheduler.crowd=7").stdout,
        )
        card = self.json("devices", "card.toml", "--plugin", self.scheduler)["devices"][0]
        self.assertEqual(card["parameters"]["my_scheduler.crowd"], 7)
        self.assertIn(
            "between 1 and 64",
            self.refusal("run", "scale.toml", "--plugin", self.scheduler, "--set", "my_scheduler.crowd=0"),
        )

        copy = self.folder / "copy.so"
        copy.write_bytes(Path(self.scheduler).read_bytes())
        self.assertEqual(self.json(*study[:-1], "copy.so")["reused"], 2)
        copy.write_bytes(copy.read_bytes().replace(b"in a crowd", b"in a Crowd"))
        self.assertIn("the plug-ins", self.refusal(*study[:-1], "copy.so"))

    def test_under_exec_and_in_python(self):
        options = ["--plugin", self.scheduler, "--set", "scheduler=my-scheduler"]
        self.call("exec", *options, "--summary", "s.json", "--", *self.client())
        self.assertGreater(
            json.loads((self.folder / "s.json").read_text())["kernels"][0]["counters"]["my_scheduler_calls"], 0
        )
        script = (
            "import gcnsim, sys\n"
            "for _ in 1, 2: r = gcnsim.run('scale.toml', plugin=sys.argv[1], set={'scheduler': 'my-scheduler'})\n"
            "gcnsim.load_plugin(sys.argv[2])\n"
            "try: gcnsim.run('scale.toml', set={'scheduler': 'throws'})\n"
            "except RuntimeError as error: print(r.counters.my_scheduler_calls, error)"
        )
        said = subprocess.check_output(
            [sys.executable, "-c", script, self.scheduler, self.bad("illegal")], cwd=self.folder, text=True
        )
        calls = self.json("run", "scale.toml", *options)["counters"]["my_scheduler_calls"]
        self.assertIn(f"{calls} scheduler 'throws' threw an exception: oops", said)

    def client(self):
        (self.folder / "headers").mkdir(exist_ok=True)
        self.write("headers/weights.h", "#define WEIGHT 3")
        return [str(CLIENT), "double"]

    def test_misconduct_is_named_and_ends_the_process(self):
        for name, deed in (("illegal", "picked wave 60"), ("throws", "threw an exception: oops")):
            options = ["--plugin", self.bad("illegal"), "--set", f"scheduler={name}"]
            for words in (
                ["run", "scale.toml", *options],
                ["sweep", "scale.toml", *options],
                ["exec", *options, "--", *self.client()],
            ):
                message = self.call(*words, status=1).stderr
                self.assertIn(f"scheduler '{name}' {deed}", message)
                self.assertIn("libillegal.so", message)
        self.assertIn("too soon", self.call("devices", "--plugin", self.bad("early"), status=1).stderr)

    def test_what_is_no_plug_in_of_this_version_is_refused(self):
        whole = Path(self.scheduler).read_bytes()
        version = self.call("--version").stdout.split()[1].encode()
        (self.folder / "old.so").write_bytes(whole.replace(version + b"+", b"9" + version[1:] + b"+"))
        (self.folder / "cut.so").write_bytes(whole[: len(whole) // 2])
        for file, cause in [
            ("old.so", "build it again"),
            ("cut.so", "plug-in cut.so"),
            ("scale.cl", "not a shared library"),
            ("/bin/sh", "no plug-in"),
            ("absent.so", "absent.so"),
            (self.bad("taken"), "two counters are called 'waves'"),
        ]:
            self.assertIn(cause, self.refusal("devices", "--plugin", file))

    def test_the_examples_keep_results_and_do_what_they_are_for(self):
        launch = ["run", str(EXAMPLES.parents[1] / "workloads/ripple.toml"), "--global", "8192", "--set", "cus=2"]
        usual = self.json(*launch)

        def counters(name, setting):
            result = self.json(*launch, "--plugin", str(self.top / f"build/examples/{name}.so"), "--set", setting)
            self.assertEqual(result["output_hash"], usual["output_hash"])
            return result["counters"]

        renamed = counters("virtual_registers", "allocation=renaming")
        self.assertLess(renamed["renaming_live"], renamed["renaming_held"])
        self.assertLess(renamed["renaming_held"], renamed["renaming_allocated"])
        cached = counters("register_cache", "register_file.design=rfc")
        self.assertLess(cached["vgpr_file_reads"], usual["counters"]["vgpr_file_reads"])
        self.assertGreater(counters("dyncta", "dispatch.throttle=dyncta")["dyncta_raises"], 0)
