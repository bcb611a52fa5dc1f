import json
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from bench.compare.contender import Contender, Role
from bench.compare.html.page import page
from bench.compare.json_report import json_report, read_json_report
from bench.compare.machine import Machine
from bench.compare.measure import Sample
from bench.compare.results import BEST_PEER, IN_CPU_TIME, Comparison, Result, Run, mean_speedups
from bench.compare.sections import Section
from bench.compare.tables import peer_table, stall_table, summary_table, threads_table
from bench.compare.text_report import text_report

from .fakes import WORKLOAD, full_run, measured

MACHINE = Machine("Abacus", 2)


def result(name: str, wall_s: float, peak_mib: float = 10, role: Role = Role.PEER) -> Result:
    return Result(Contender(name, role, ()), [Sample(wall_s, 2 * wall_s, peak_mib)])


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
                         {BEST_PEER: 8, IN_CPU_TIME: 8, "Stock": 16})

    def test_a_rival_with_a_missing_time_has_no_mean(self) -> None:
        self.assertEqual(mean_speedups([FIELD, against(failed("Stock"))]),
                         {BEST_PEER: None, IN_CPU_TIME: None, "Stock": None})

    def test_a_peer_is_shown_at_its_fastest_setting_within_the_budget(self) -> None:
        comparison = against(failed("Peer"), result("Peer", 0.5, 65), result("Peer", 3),
                             result("Peer", 2), result("Hog", 5, 70), result("Hog", 4, 80))
        self.assertEqual(peer_table([comparison]).rows, [
            ["small", "1.00 / 2.00 (10)", "2.00 / 4.00 (10)", "4.00 / 8.00 (80), over"]])

    def test_cpu_time_is_compared_with_the_peer_that_uses_least(self) -> None:
        comparison = against(result("Parallel", 2), measured("Serial", Role.PEER, "native", 3))
        self.assertEqual((comparison.speedup, comparison.cpu_speedup), (2, 1.5))

    def test_each_summary_has_its_own_rivals_and_ends_with_their_mean(self) -> None:
        for section, speedup in {Section.NATIVE: "3.00×", Section.COMPACT: "6.00×"}.items():
            table = summary_table(full_run(), section)
            self.assertEqual([row[0] for row in table.rows], ["trees", "map", "mean of 2"])
            self.assertEqual(table.rows[-1][table.heading.index("speed-up")], speedup)

    def test_time_without_collection(self) -> None:
        table = summary_table(full_run(), Section.NATIVE)
        self.assertEqual(table.rows[0][table.heading.index("s without GC")], "0.75")

    def test_the_worst_stall_is_the_median_of_the_runs_beside_the_idle_loop(self) -> None:
        self.assertEqual([row[1:5] for row in stall_table(full_run()).rows[:2]],
                         [["Thunkery", "3", "5.00", "4.00 to 90.00"],
                          ["Idle loop", "1", "0.50", ""]])

    def test_two_mutators_do_twice_the_work(self) -> None:
        self.assertEqual(threads_table(full_run()).rows[0][-1], "1.50×")


class ReportsTest(unittest.TestCase):
    def test_text_is_markdown(self) -> None:
        self.assertIn("""\
small 7, budget 64 MiB

|          | runs | wall s | CPU s | peak MiB | wall / Thunkery |                 |
| -------- | ---: | -----: | ----: | -------: | --------------: | --------------- |
| Thunkery |    1 |   1.00 |  2.00 |     10.0 |           1.00× |                 |
| Stock    |    1 |   8.00 | 16.00 |     10.0 |           8.00× |                 |
| Tuned    |    1 |   2.00 |  4.00 |     64.0 |           2.00× | best peer       |
| Greedy   |    1 |   0.50 |  1.00 |     65.0 |           0.50× | OVER BUDGET     |
| Manual   |    1 |   0.25 |  0.50 |     10.0 |           0.25× | manual freeing  |
| Broken   |      |        |       |          |                 | FAILED: crashed |

""", text_report(Run(MACHINE, 1, [FIELD])))

    def test_a_bar_in_a_message_does_not_end_its_cell(self) -> None:
        self.assertIn(r"FAILED: a\|b", text_report(full_run(failure="a|b")))

    def test_no_report_states_a_target(self) -> None:
        for report in (text_report, json_report, page):
            self.assertNotRegex(report(full_run()).lower(), "target|missed")

    def test_text_when_nobody_keeps_the_budget(self) -> None:
        report = text_report(Run(MACHINE, 1, [against(result("Greedy", 2, 65), peak_mib=70)]))
        self.assertRegex(report, r"small \| none within budget .*n/a .* 70 \| +64 \| OVER BUDGET")

    def test_json(self) -> None:
        workload, = json.loads(json_report(Run(MACHINE, 1, [FIELD])))["workloads"]
        self.assertEqual((workload["best_peer"], workload["speedup"], workload["cpu_speedup"]),
                         ("Tuned", 2, 2))
        self.assertEqual([each.get("within_budget") for each in workload["results"]],
                         [True, True, True, False, True, None])

    def test_json_reads_back_as_the_same_run(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "results.json")
            path.write_text(json_report(full_run()))
            self.assertEqual(read_json_report(path), full_run())
