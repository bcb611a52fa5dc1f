import tempfile
import unittest
from dataclasses import replace

from bench.compare.contender import HEAP, Contender, Role
from bench.compare.results import Result
from bench.compare.rounds import run_rounds

from .fakes import LATENCY, WORKLOAD, ours, shell, sized_hog


def two_rounds_of(peer: Contender) -> Result:
    return run_rounds([peer], [WORKLOAD], 2, lambda _: None)[0].results[0]


def heaps(result: Result) -> list[int | None]:
    return [sample.heap_mib for sample in result.samples]


class RoundsTest(unittest.TestCase):
    def test_contenders_take_turns_within_each_round(self) -> None:
        with tempfile.NamedTemporaryFile("r") as log:
            contenders = [ours(f"echo ours-$1 >> {log.name}; echo 42"),
                          shell(f"echo peer-$1 >> {log.name}; echo 42")]
            run_rounds(contenders, [WORKLOAD, replace(WORKLOAD, name="other")], 2, lambda _: None)
            self.assertEqual(log.read().split(),
                             ["ours-small", "peer-small", "ours-other", "peer-other"] * 2)

    def test_a_contender_that_runs_once_sits_out_the_later_rounds(self) -> None:
        self.assertEqual(len(two_rounds_of(replace(shell("echo 42"), runs_once=True)).samples), 1)

    def test_with_no_recorded_checksum_all_must_agree_with_the_first(self) -> None:
        comparison, = run_rounds([ours("echo 5"), shell("echo 5"), shell("echo 6")],
                                 [replace(WORKLOAD, checksum=None)], 1, lambda _: None)
        self.assertEqual([result.failure for result in comparison.results],
                         [None, None, "checksum '6', expected 5"])

    def test_the_idle_loop_runs_for_as_long_as_thunkery_has(self) -> None:
        idle = shell('test $1 = idle && echo 0 && echo "worst 0.10 ms, $2 over 1 ms"',
                     role=Role.IDLE)
        comparison, = run_rounds([ours("echo 42; echo worst 9.00 ms, 1 over 1 ms"), idle],
                                 [LATENCY], 1, lambda _: None)
        self.assertAlmostEqual(comparison.results[1].stalls[0].over_1_ms,
                               1000 * comparison.ours.wall_s, delta=1)

    def test_a_failed_peer_is_not_run_again(self) -> None:
        with tempfile.NamedTemporaryFile("r") as log:
            result = two_rounds_of(shell(f"echo ran >> {log.name}; exit 1"))
            self.assertIsNotNone(result.failure)
            self.assertEqual(log.read(), "ran\n")

    def test_a_heap_that_keeps_the_budget_is_left_alone(self) -> None:
        self.assertEqual(heaps(two_rounds_of(sized_hog(20))), [20, 20])

    def test_a_heap_over_the_budget_is_lowered_until_it_just_fits(self) -> None:
        result = two_rounds_of(sized_hog(100))
        first, second = heaps(result)
        self.assertEqual(first, second)
        self.assertAlmostEqual(result.peak_mib, WORKLOAD.budget_mib - 4, delta=4)

    def test_the_first_heap_stands_where_no_lower_one_helps(self) -> None:
        for why, mib in {"indifferent": "70", "crashes": f"70 if {HEAP} == 50 else exit(1)",
                         "no heap left": "150"}.items():
            with self.subTest(why):
                result = two_rounds_of(sized_hog(50, mib))
                self.assertIsNone(result.failure)
                self.assertEqual(heaps(result), [50, 50])
