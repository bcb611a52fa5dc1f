import unittest

from bench.compare.duels import verdict
from bench.compare.errors import BenchError
from bench.compare.measure import Sample
from bench.compare.results import Comparison, Result

from .fakes import WORKLOAD, ours, shell


def comparison(our_s, our_mib, failure=None):
    return Comparison(WORKLOAD, [Result(ours(), [Sample(our_s, 0, our_mib)]),
                                 Result(shell(""), [Sample(8, 0, 100)], failure)])


class Verdict(unittest.TestCase):
    def test_gives_geometric_means_of_speed_and_memory(self):
        lines = verdict([comparison(4, 25), comparison(1, 100)], 0).splitlines()
        self.assertEqual(lines[1].split()[-2:], ["2.00x", "25%"])
        self.assertEqual(lines[-1].split()[-2:], ["4.00x", "50%"])

    def test_a_rival_that_failed_is_an_error(self):
        with self.assertRaisesRegex(BenchError, "Peer failed: status 3"):
            verdict([comparison(1, 1, "status 3")], 0)
