import unittest

from bench.compare.errors import BenchError
from bench.compare.measure import Sample
from bench.compare.results import Comparison, Result
from bench.compare.tables import ratio_table

from .fakes import WORKLOAD, ours, shell


def comparison(our_s: float, our_mib: float, failure: str | None = None) -> Comparison:
    return Comparison(WORKLOAD, [Result(ours(), [Sample(our_s, 0, our_mib)]),
                                 Result(shell(""), [Sample(8, 0, 100)], failure)])


class RatioTableTest(unittest.TestCase):
    def test_gives_geometric_means_of_speed_and_memory(self) -> None:
        rows = ratio_table([comparison(4, 25), comparison(1, 100)], 0, [1]).rows
        self.assertEqual(rows[0][-2:], ["2.00×", "25%"])
        self.assertEqual(rows[-1][-2:], ["4.00×", "50%"])

    def test_a_rival_that_failed_is_an_error(self) -> None:
        with self.assertRaisesRegex(BenchError, "Peer failed: status 3"):
            ratio_table([comparison(1, 1, "status 3")], 0, [1])
