#!/usr/bin/python3
"""Runs studies through a private one-node Slurm cluster on the loopback address. The argument is gcnsim's path."""
import getpass
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import h5py

GCNSIM = str(Path(sys.argv.pop(1)).resolve())
KERNEL = """kernel void spin(global float* x, int steps) {
  float value = x[get_global_id(0)];
  for (int i = 0; i < steps; ++i) value = value * value + 0.25f;
  x[get_global_id(0)] = value;
}
"""
STUDY = """[[launch]]
file = "spin.cl"
global = [65536]
local = [256]
mode = "timed"
args = { steps = 1200 }

[vary]
cus = [4, 8, 16]
scheduler = ["oldest", "round-robin"]
"simd.wave_slots" = [2, 8]
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.1)


def stop(process):
    process.terminate()
    process.wait()


def start_cluster(folder):
    user = getpass.getuser()
    (folder / "slurm.conf").write_text(f"""ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=1
PartitionName=only Nodes=localhost Default=YES
PartitionName=unlisted Nodes=localhost Hidden=YES
MaxArraySize=6
""")
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    for command in (["/usr/sbin/slurmctld", "-D"], ["/usr/sbin/slurmd", "-D", "-N", "localhost"]):
        with open(folder / f"{Path(command[0]).name}.log", "w") as log:
            unittest.addModuleCleanup(stop, subprocess.Popen(command, stdout=log, stderr=log))
    unittest.addModuleCleanup(output_of, "scancel", "--me")
    wait_until(lambda: output_of("sinfo", "--noheader", "--partition=only", "--format=%T") == "idle",
               "the node did not come up")


def setUpModule():
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    start_cluster(Path(folder.name))


def table_of(path):
    with h5py.File(path) as results:
        return {name: repr(column[:].tolist()) for name, column in results["points"].items() if "host" not in name}


def queued(column):
    return output_of("squeue", "--noheader", "--array", f"--format={column}").splitlines()


class Slurm(unittest.TestCase):
    def setUp(self):
        # No shell may read the paths.
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="it's a $(folder) ")))
        (self.folder / "spin.cl").write_text(KERNEL)
        (self.folder / "study.toml").write_text(STUDY)

    def start(self, out, *options):
        return subprocess.Popen([GCNSIM, "study", "study.toml", "--json", "--out", out, *options], cwd=self.folder,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def finish(self, study, status=0):
        out, messages = study.communicate(timeout=240)
        self.assertEqual(study.returncode, status, messages)
        return json.loads(out) if status == 0 else None, messages

    def assert_same_as_undisturbed(self, out):
        self.finish(self.start("alone.h5"))
        expected = table_of(self.folder / "alone.h5")
        self.assertEqual(expected["status"], repr([b"ok"] * 12))
        self.assertEqual(table_of(self.folder / out), expected)
        self.assertFalse((self.folder / f"{out}.parts").exists())

    def test_only_cancelled_tasks_are_submitted_again(self):
        options = ("--slurm", "--tasks", "4")
        study = self.start("cluster.h5", *options, "--sbatch", "--hold --comment 'two words'")
        wait_until(lambda: len(queued("%K")) == 4, "the array was not submitted")
        self.assertEqual(set(queued("%k")), {"two words"})
        job = queued("%F")[0]
        output_of("scancel", f"{job}_3")
        output_of("scontrol", "release", job)
        wait_until(lambda: "1 RUNNING" in queued("%K %T"), "the first task did not start")
        output_of("scancel", f"{job}_1")
        self.assertIn("tasks 1,3 ended early", self.finish(study, status=1)[1])
        self.assertFalse((self.folder / "cluster.h5").exists())

        summary, messages = self.finish(self.start("cluster.h5", *options))
        self.assertIn("Submitted tasks 1,3 of 4", messages)
        self.assertIn(summary["reused"], range(6, 9))
        self.assert_same_as_undisturbed("cluster.h5")

        summary, messages = self.finish(self.start("cluster.h5", *options))
        self.assertEqual(summary["reused"], 12)
        self.assertNotIn("Submitted", messages)

    def test_a_job_that_outlived_its_command_is_waited_for(self):
        first = self.start("cluster.h5", "--slurm", "--tasks", "2", "--sbatch=--hold")
        self.assertIn("Submitted tasks 1-2", first.stderr.readline())
        first.send_signal(signal.SIGKILL)
        first.communicate()

        second = self.start("cluster.h5", "--slurm", "--tasks", "2")
        self.assertIn("still in the queue", second.stderr.readline())
        output_of("scontrol", "release", queued("%F")[0])
        self.assertNotIn("Submitted", self.finish(second)[1])
        self.assert_same_as_undisturbed("cluster.h5")

    def test_a_hidden_partition_takes_as_many_tasks_as_the_site_allows(self):
        messages = self.finish(self.start("cluster.h5", "--slurm", "--tasks", "12", "--sbatch=-p unlisted"))[1]
        self.assertIn("Submitted tasks 1-5 of 5", messages)
        self.assert_same_as_undisturbed("cluster.h5")

    def test_sbatch_says_why_it_refuses(self):
        messages = self.finish(self.start("cluster.h5", "--slurm", "--sbatch=--partition=absent"), status=2)[1]
        self.assertIn("invalid partition", messages.lower())


if __name__ == "__main__":
    unittest.main()
