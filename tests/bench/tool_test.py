"""Runs thunkery-bench, whose path is the first argument, as a user would."""

import json
import os
import subprocess
import sys
import unittest

PROGRAM = sys.argv.pop(1)


def bench(arguments: str, environment: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *arguments.split()], capture_output=True, text=True,
                          env={**os.environ, "THUNKERY_OPTIONS": environment})


class ToolTest(unittest.TestCase):
    def measure(self, arguments: str, environment: str = "") -> dict:
        done = bench(f"--json --repetitions=1 {arguments}", environment)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def counters(self, arguments: str) -> dict:
        return self.measure(arguments)["settings"][0]["runs"][0]["statistics"]

    def test_help_has_only_our_flags_and_fits_a_terminal(self) -> None:
        done = bench("--help")
        self.assertEqual(done.returncode, 0)
        self.assertIn("--max-heap=SIZES", done.stdout)
        self.assertNotIn("flagfile", done.stdout)
        self.assertLessEqual(max(map(len, done.stdout.splitlines())), 100)

    def test_every_listed_workload_runs_at_the_least_sizes(self) -> None:
        names = [line.split()[0] for line in bench("--list").stdout.splitlines()[1:]]
        self.assertIn("gcbench", names)
        for name in names:
            for size in (0, 1):
                with self.subTest(f"{name} {size}"):
                    self.assertRegex(bench(f"{name} {size}").stdout, r"^\d+\n(worst .*\n)?$")

    def test_a_latency_workload_prints_its_checksum_and_then_its_stalls(self) -> None:
        for arguments, checksum in {"window 12": 112853324, "cache 3000 --threads=2": 197013953,
                                    "idle 5": 0}.items():
            with self.subTest(arguments):
                self.assertRegex(bench(arguments).stdout,
                                 rf"^{checksum}\nworst \d+\.\d\d ms, \d+ over 1 ms\n$")

    def test_only_a_latency_workload_is_measured_for_stalls(self) -> None:
        summary = self.measure("idle 50")["settings"][0]["summary"]
        self.assertGreaterEqual(summary["wall_s"]["median"], 0.05)
        self.assertGreater(summary["worst_stall_s"]["median"], 0)
        self.assertGreater(summary["cpu_s"]["median"], 0)
        self.assertIn("stall", bench("window 4 --repetitions=1").stdout)
        self.assertNotIn("stall", bench("trees 4 --repetitions=1").stdout)

    def test_threads_each_do_the_whole_workload(self) -> None:
        self.assertEqual(bench("trees 14 --threads 3").stdout, "210530889\n")
        one, three = (self.counters(f"synthetic 100000 --live-mib=1 --threads={threads}")
                      for threads in (1, 3))
        self.assertAlmostEqual(three["allocated_bytes"] / one["allocated_bytes"], 3, delta=0.05)

    def test_the_synthetic_flags_reach_the_workload(self) -> None:
        flags = "synthetic 20000 --object-bytes=512 --survival=0.5 --mutation=2 --live-mib=3"
        self.assertEqual(self.measure(flags)["synthetic"],
                         {"object_bytes": 512, "survival": 0.5, "mutation": 2,
                          "live_bytes": 3 << 20})
        self.assertAlmostEqual(self.counters(flags)["allocated_bytes"], 20000 * 512 + (3 << 20),
                               delta=1 << 16)

    def test_a_sweep_sets_the_nursery_whatever_the_environment_says(self) -> None:
        document = self.measure("lists 2000 --nursery=64K,1M --repetitions=3", "nursery=8M")
        self.assertEqual(document["checksum"], 369473815)
        small, large = (each["summary"]["collections"]["median"] for each in document["settings"])
        self.assertGreater(small, 8 * large)
        for setting in document["settings"]:
            walls = sorted(run["figures"]["wall_s"] for run in setting["runs"])
            self.assertEqual(setting["summary"]["wall_s"],
                             dict(zip(["least", "median", "most"], walls, strict=True)))

    def test_a_limit_that_is_too_small_is_a_row(self) -> None:
        for workload in ("map 200000", "c-map 200000", "map 200000 --threads=2"):
            with self.subTest(workload):
                done = bench(f"{workload} --max-heap=4M,64M --repetitions=1")
                self.assertEqual((done.returncode, done.stderr), (0, ""))
                self.assertRegex(done.stdout, r"checksum 835344892(.|\n)*"
                                 r"auto +4M +too small: .*exhausted.*\n +auto +64M( +[\d.]+){11}\n")

    def test_so_is_one_that_cannot_hold_the_nursery(self) -> None:
        setting, = self.measure("lists 1 --nursery=8M --max-heap=8M")["settings"]
        self.assertEqual((setting["outcome"], setting["message"]),
                         ("too small", "nursery=8M is more than half of max-heap=8M"))

    def test_bad_input_is_explained(self) -> None:
        for arguments, message in {
            "": "name a workload",
            "trees -1": 'from 0 to 28, not "-1"',
            "trees 1 2": '"2" is one word too many',
            "trees --max-hep=1": "no flag --max-hep",
            "trees --threads": "--threads needs a value",
            "trees --threads=two": '--threads needs a whole number, not "two"',
            "trees --repetitions=0": "--repetitions is from 1 to 10000, not 0",
            "trees --nursery=1M,big": 'in --nursery, nursery needs a size such as 64M, not "big"',
            "trees --max-heap=1K": "max-heap=1K is out of range",
            "trees --options=verfy": 'in --options, unknown option "verfy"',
            "trees --survival=0.5": "are for synthetic, not trees",
            "synthetic --survival=nan": "--survival is from 0 to 1, not nan",
            "synthetic --object-bytes=36": "a multiple of 8, not 36",
        }.items():
            with self.subTest(arguments):
                done = bench(arguments)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(message, done.stderr)
        self.assertIn("in THUNKERY_OPTIONS, unknown option", bench("trees", "verfy").stderr)


unittest.main()
