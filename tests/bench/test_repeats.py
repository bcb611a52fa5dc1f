import unittest

from bench.compare.contender import Role
from bench.compare.repeats import SLOW_S, matters
from bench.compare.results import Comparison, Result

from .fakes import WORKLOAD, measured


def repeated(*results: Result) -> list[str]:
    comparison = Comparison(WORKLOAD, results)
    return [result.contender.name for result in results if matters(comparison, result)]


class RepeatsTest(unittest.TestCase):
    def test_only_peers_close_to_the_best_within_the_budget_are_repeated(self) -> None:
        self.assertEqual(repeated(measured("Thunkery", Role.OURS, "native", 99),
                                  measured("Best", Role.PEER, "native", 2),
                                  measured("Close", Role.PEER, "native", 2.4),
                                  measured("Far", Role.PEER, "native", 2.6),
                                  measured("Greedy", Role.PEER, "native", 1, peak_mib=65),
                                  measured("Manual", Role.BASELINE, "native", 1)),
                         ["Thunkery", "Best", "Close"])

    def test_the_peer_with_the_least_cpu_time_is_repeated(self) -> None:
        self.assertEqual(repeated(measured("Parallel", Role.PEER, "native", 2, cpu_s=4),
                                  measured("Serial", Role.PEER, "native", 3)),
                         ["Parallel", "Serial"])

    def test_each_section_has_its_own_best_peer(self) -> None:
        self.assertEqual(repeated(measured("Parallel", Role.PEER, "native", 1),
                                  measured("Serial", Role.PEER, "native one-core", 3),
                                  measured("Pinned", Role.PEER, "one-core", 5)),
                         ["Parallel", "Serial"])

    def test_a_setting_for_stalls_is_repeated_unless_it_is_very_slow(self) -> None:
        self.assertEqual(repeated(measured("Best", Role.PEER, "native", 1),
                                  measured("Smooth", Role.PEER, "native", 5, for_stalls=True),
                                  measured("Slow", Role.PEER, "native", SLOW_S, for_stalls=True)),
                         ["Best", "Smooth"])
