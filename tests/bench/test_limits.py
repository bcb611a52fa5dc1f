import io
import unittest
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

from bench.compare.limits import FACTORS, main
from bench.compare.logs import Log
from bench.compare.measure import RunFailed, Sample
from bench.compare.results import Result
from bench.compare.workloads import BATCH, scaled

from .fakes import ours

TREES = BATCH[0]  # 96 MiB live


def result(resident_mib: float = 0, footprint_mib: float = 0, collector_s: float = 1) -> Result:
    log = Log(collector_s, 0, (), allocated_mib=1024, peak_footprint_mib=footprint_mib)
    return Result(ours(), [Sample(2, 2, resident_mib, heap_mib=125, log=log)])


class LimitsTest(unittest.TestCase):
    def outcome(self, arguments: str, *samples: Sample | RunFailed) -> tuple[int, str]:
        with (mock.patch("bench.compare.build.cmake_program"), redirect_stderr(io.StringIO()),
              mock.patch("bench.compare.rounds.measure", side_effect=samples),
              redirect_stdout(io.StringIO()) as out):
            return main(arguments.split()), out.getvalue()

    def test_no_figure_fails_the_command(self) -> None:
        usual, costly = result().samples[0], result(0, 9999, 9).samples[0]
        status, out = self.outcome("trees --part=sizes", usual, usual, costly)
        self.assertEqual(status, 0)
        self.assertRegex(out, r"trees 23 .* 9999\.0 .* 9\.00×")

    def test_exhaustion_is_a_result_and_a_crash_is_a_failure(self) -> None:
        for message, (status, cell) in {"exhausted": (0, "too small"),
                                        "signal 11": (1, "failed")}.items():
            outcome = self.outcome("trees --part=tight", RunFailed(message))
            self.assertEqual(outcome[0], status)
            self.assertIn(cell, outcome[1])

    def test_every_size_has_a_recorded_checksum(self) -> None:
        self.assertEqual([scaled(TREES, factor).size for factor in FACTORS], [17, 20, 23])
        self.assertNotIn(None, [scaled(workload, factor).checksum
                                for workload in BATCH for factor in FACTORS])

    def test_the_footer_is_true_of_what_was_run(self) -> None:
        _, out = self.outcome("trees --part=tight --rounds=3 --scale=0.5", *result().samples * 3)
        self.assertRegex(out, "Rounds: 3 .* A trial at 0.5 ")
