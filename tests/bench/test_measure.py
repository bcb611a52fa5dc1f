import os
import unittest
from dataclasses import replace
from unittest import mock

from bench.compare.contender import HEAP, Contender, Role
from bench.compare.errors import BenchError
from bench.compare.measure import RunFailed, Stalls, measure

from .fakes import LATENCY, WORKLOAD, hog, shell


class MeasureTest(unittest.TestCase):
    def test_passes_name_and_size_and_reads_only_the_first_line(self) -> None:
        measure(shell('test "$*" = "small 7" && echo 42 && echo statistics'), WORKLOAD)

    def test_a_latency_workload_must_print_its_stalls(self) -> None:
        for worst in ("3.25", "3,25"):
            sample = measure(shell(f"echo 42; echo worst {worst} ms, 7 over 1 ms"), LATENCY)
            self.assertEqual(sample.stalls, Stalls(3.25, 7))
        with self.assertRaisesRegex(RunFailed, "no stalls"):
            measure(shell("echo 42"), LATENCY)

    def test_peak_counts_what_the_child_touches(self) -> None:
        self.assertAlmostEqual(measure(hog("100"), WORKLOAD).peak_mib, 115, delta=15)

    def test_peak_leaves_out_the_runner(self) -> None:
        ballast = b"x" * (100 << 20)
        self.assertLess(measure(shell("echo 42"), WORKLOAD).peak_mib, 8)
        del ballast

    def test_only_the_contenders_own_settings_reach_it(self) -> None:
        script = 'test "${THUNKERY_OPTIONS-unset} ${GHCRTS-unset} $GC_HEAP" = "unset unset 9M"'
        contender = replace(shell(f"{script} && echo 42"), environment={"GC_HEAP": f"{HEAP}M"})
        with mock.patch.dict(os.environ, THUNKERY_OPTIONS="verify", GHCRTS="-A1g", GC_HEAP="1"):
            measure(contender, WORKLOAD, heap_mib=9)

    def test_failures_say_what_happened(self) -> None:
        for script, reason in {
            "echo 41": "checksum '41', expected 42",
            "echo out of memory >&2": "checksum '', expected 42: out of memory",
            r"printf '\377'": "expected 42",
            "echo 42; echo broken >&2; exit 3": "status 3: broken",
            "echo 42; kill -KILL $$": "signal 9",
        }.items():
            with self.subTest(script), self.assertRaisesRegex(RunFailed, reason):
                measure(shell(script), WORKLOAD)

    def test_a_missing_program_is_named(self) -> None:
        with self.assertRaisesRegex(RunFailed, "/no/such/peer"):
            measure(Contender("Peer", Role.PEER, ("/no/such/peer",)), WORKLOAD)

    def test_missing_gnu_time_names_its_package(self) -> None:
        with mock.patch.dict(os.environ, PATH="/no/such/directory"):
            with self.assertRaisesRegex(BenchError, "package `time`"):
                measure(shell("echo 42"), WORKLOAD)
