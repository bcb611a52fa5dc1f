import json
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from bench.compare.contender import Contender, Role
from bench.compare.json_report import json_report, read_json_report
from bench.compare.machine import Machine
from bench.compare.measure import Sample
from bench.compare.results import BEST_PEER, Comparison, Result, Run, mean_speedups
from bench.compare.sections import Section
from bench.compare.tables import summary_table
from bench.compare.targets import scores
from bench.compare.text_report import text_report

from .fakes import WORKLOAD, full_run

MACHINE = Machine("Abacus", 2)


def result(name: str, wall_s: float, peak_mib: float = 10, role: Role = Role.PEER) -> Result:
    return Result(Contender(name, role, (), headline=name == "Stock"),
                  [Sample(wall_s, 2 * wall_s, peak_mib)])


def against(*peers: Result, peak_mib: float = 10) -> Comparison:
    return Comparison(WORKLOAD, [result("Thunkery", 1, peak_mib, Role.OURS), *peers])


def failed(name: str) -> Result:
    return replace(result(name, 0.1), failure="crashed")


FIELD = against(result("Stock", 8), result("Tuned", 2, peak_mib=64), result("Greedy", 0.5, 65),
                result("Manual", 0.25, role=Role.BASELINE), failed("Broken"))


class FiguresTest(unittest.TestCase):
    def test_times_are_medians_and_the_peak_is_the_highest(self) -> None:
        runs = replace(result("Peer", 0),
                       samples=[Sample(9, 1, 10), Sample(1, 3, 30), Sample(2, 9, 20)])
        self.assertEqual((runs.wall_s, runs.cpu_s, runs.peak_mib), (2, 3, 30))

    def test_best_peer_is_the_fastest_working_collector_within_budget(self) -> None:
        self.assertIs(FIELD.best_peer, FIELD.results[2])

    def test_means_are_geometric_and_cover_only_collector_bound_workloads(self) -> None:
        unbound = replace(against(result("Stock", 100)),
                          workload=replace(WORKLOAD, collector_bound=False))
        means = mean_speedups([FIELD, against(result("Stock", 32)), unbound])
        self.assertEqual({name: round(mean or 0, 6) for name, mean in means.items()},
                         {BEST_PEER: 8, "Stock": 16})

    def test_a_rival_with_a_missing_time_has_no_mean(self) -> None:
        self.assertEqual(mean_speedups([FIELD, against(failed("Stock"))]),
                         {BEST_PEER: None, "Stock": None})

    def test_each_target_is_measured_against_its_own_rivals(self) -> None:
        self.assertEqual(
            [(each.name, round(each.measured or 0, 6), each.is_met) for each in scores(full_run())],
            [("native words, geometric mean", 3, True), ("native words, the least", 3, True),
             ("compact words, geometric mean", 6, True),
             ("one core, geometric mean", 3, False),  # It is over the budget.
             ("shorter longest pause, trees", 4, True),
             ("two mutators' throughput, trees", 1.5, False)])

    def test_time_without_collection_and_the_speed_up_that_it_would_give(self) -> None:
        table = summary_table(full_run(), Section.NATIVE)
        self.assertEqual([row[0] for row in table.rows], ["trees", "map"])
        row = dict(zip(table.heading, table.rows[0]))
        self.assertEqual((row["s without GC"], row["at best"]), ("0.75", "4.00x"))


class ReportsTest(unittest.TestCase):
    def test_text(self) -> None:
        self.assertEqual(text_report(Run(MACHINE, 1, [FIELD])), """\
small 7, budget 64 MiB
            wall s  CPU s  peak MiB  wall / Thunkery
  Thunkery    1.00   2.00      10.0            1.00x
  Stock       8.00  16.00      10.0            8.00x
  Tuned       2.00   4.00      64.0            2.00x  best peer
  Greedy      0.50   1.00      65.0            0.50x  OVER BUDGET
  Manual      0.25   0.50      10.0            0.25x  manual freeing
  Broken                                              FAILED: crashed

Thunkery against the fastest collector within each budget
         best peer  its s  our s  speed-up  s without GC  at best  peak MiB  budget
  small  Tuned       2.00   1.00     2.00x          1.00    2.00x      10.0      64  kept

Geometric mean speed-up on the collector-bound workloads (small)
  over the best peer  2.00x
  over Stock          8.00x

Targets
                                measured  target
  native words, geometric mean     2.00x    2.5x  missed  small
  native words, the least          2.00x    1.3x  met     small

CPU: Abacus. Cores: 2. Rounds: 1 (median times, highest peaks).""")

    def test_text_when_nobody_keeps_the_budget(self) -> None:
        report = text_report(Run(MACHINE, 1, [against(result("Greedy", 2, 65), peak_mib=70)]))
        self.assertRegex(report, r"small +none within budget .*n/a +70.0 +64 +OVER BUDGET")

    def test_json(self) -> None:
        workload, = json.loads(json_report(Run(MACHINE, 1, [FIELD])))["workloads"]
        self.assertEqual((workload["best_peer"], workload["speedup"]), ("Tuned", 2))
        self.assertEqual([each.get("within_budget") for each in workload["results"]],
                         [True, True, True, False, True, None])

    def test_json_reads_back_as_the_same_run(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "results.json")
            path.write_text(json_report(full_run()))
            self.assertEqual(read_json_report(path), full_run())
