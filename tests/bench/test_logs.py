import json
import unittest
from dataclasses import replace

from bench.compare import logs
from bench.compare.contender import LOG
from bench.compare.measure import RunFailed, measure

from .fakes import WORKLOAD, shell

GHC = """\
'./Workloads' 'trees' '16' +RTS '-Slog'
    Alloc    Copied     Live     GC     GC      TOT      TOT  Page Flts
    bytes     bytes     bytes   user   elap     user     elap
  1139392    469232    569360  0.000  0.000    0.001    0.002    0    0  (Gen:  0)
  1046608   1762984   1860896  0.001  0.004    0.019    0.038    0    0  (Gen:  1)
     3320                      0.000  0.000

  Gen  0        12 colls,     0 par    0.010s   0.013s     0.0011s    0.0041s
"""
JAVA = """\
[0.014s][info][gc] Using Parallel
[0.122s][info][gc] GC(0) Pause Young (Allocation Failure) 8M->1M(31M) 5.000ms
[0.130s][info][gc] GC(1) Pause Full (Ergonomics) 9M->1M(31M) 125.000ms
"""
BOEHM = """\
World-stopped marking took 11 ms 20320 ns (0 ms in average)
Complete collection took 12 ms 500000 ns
"""


class LogsTest(unittest.TestCase):
    def test_the_peers(self) -> None:
        self.assertEqual(logs.ghc(GHC).pauses, ((0, 1), (0.004, 1)))
        self.assertEqual(logs.java(JAVA).pauses, ((0.005, 1), (0.125, 1)))
        self.assertEqual(logs.boehm(BOEHM).pauses, ((0.0125, 1),))

    def test_ours_joins_the_generations_and_passes_no_longest_pause(self) -> None:
        log = logs.thunkery(json.dumps({
            "collection_time": 3e9, "longest_pause": 2e9, "allocated_bytes": 5 << 20,
            "peak_live_bytes": 0, "peak_footprint_bytes": 0,
            "minor_pauses": {"longest": 1e6, "histogram": [[1e3, 98], [1e6, 1]]},
            "major_pauses": {"longest": 2e9, "histogram": [[2.1e9, 1]]}}))
        self.assertEqual((log.collector_s, log.allocated_mib, log.pause_count), (3, 5, 100))
        self.assertEqual([log.percentile_s(each) for each in (0.5, 0.99, 1)], [1e-6, 1e-3, 2])

    def test_a_run_is_given_a_file_for_its_log(self) -> None:
        contender = replace(shell(f"echo '{BOEHM}' > {LOG}; echo 42"), read_log=logs.boehm)
        self.assertEqual(measure(contender, WORKLOAD).log, logs.boehm(BOEHM))

    def test_a_missing_log_fails_the_run(self) -> None:
        with self.assertRaisesRegex(RunFailed, "its log cannot be read"):
            measure(replace(shell("echo 42"), read_log=logs.boehm), WORKLOAD)
