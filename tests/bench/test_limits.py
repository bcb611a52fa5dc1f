import io
import unittest
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from unittest import mock

from bench.compare.limits import FACTORS, main, size_row, tight_row
from bench.compare.logs import Log
from bench.compare.measure import Sample
from bench.compare.results import Result
from bench.compare.workloads import COLLECTOR_BOUND, scaled

from .fakes import ours

TREES = COLLECTOR_BOUND[0]  # 96 MiB live


def result(resident_mib: float = 0, footprint_mib: float = 0, collector_s: float = 1) -> Result:
    log = Log(collector_s, 0, (), allocated_mib=1024, peak_footprint_mib=footprint_mib)
    return Result(ours(), [Sample(2, 2, resident_mib, heap_mib=125, log=log)])


class LimitsTest(unittest.TestCase):
    def test_resident_memory_may_pass_the_limit_by_8_mib(self) -> None:
        self.assertEqual([tight_row(TREES, result(mib))[-1] for mib in (133, 133.1)],
                         ["kept", "MISSED"])

    def test_exhaustion_is_a_miss(self) -> None:
        self.assertEqual(tight_row(TREES, replace(result(), samples=[], failure="exhausted"))[-1],
                         "MISSED: exhausted")

    def test_footprint_and_cost_are_judged_apart(self) -> None:
        self.assertEqual(size_row(TREES, result(0, 320, 1.6), result())[-3:],
                         ["1.60x", "kept", "MISSED"])
        self.assertEqual(size_row(TREES, result(0, 321, 1.5), result())[-3:],
                         ["1.50x", "MISSED", "kept"])

    def test_every_size_has_a_recorded_checksum(self) -> None:
        self.assertEqual([scaled(TREES, factor).size for factor in FACTORS], [17, 20, 23])
        self.assertNotIn(None, [scaled(workload, factor).checksum
                                for workload in COLLECTOR_BOUND for factor in FACTORS])

    def test_the_footer_is_true_of_what_was_run(self) -> None:
        self.enterContext(mock.patch("bench.compare.build.cmake_program"))
        self.enterContext(redirect_stderr(io.StringIO()))
        with (mock.patch("bench.compare.rounds.measure", return_value=result().samples[0]) as run,
              redirect_stdout(io.StringIO()) as out):
            self.assertEqual(main(["trees", "--part=tight", "--rounds=3", "--scale=0.5"]), 0)
        self.assertEqual(run.call_count, 3)
        self.assertRegex(out.getvalue(), "Rounds: 3 .* A trial at 0.5 ")
