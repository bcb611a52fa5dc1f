import unittest
from pathlib import Path
from unittest import mock

from bench.compare import peers
from bench.compare.build import SOURCES, Built
from bench.compare.contender import Contender, Role
from bench.compare.lineup import lineup
from bench.compare.sections import Section
from bench.compare.workloads import COLLECTOR_BOUND, HELD_OUT, WORKLOADS, Suite, Workload


def everyone(workload: Workload) -> list[Contender]:
    return list(lineup({section for section in Section if section.covers(workload)}, workload))


def families(workload: Workload) -> set[str]:
    return {each.name.split()[0] for each in everyone(workload) if each.role is Role.PEER}


class LineupTest(unittest.TestCase):
    def setUp(self) -> None:
        self.build = self.enterContext(mock.patch("bench.compare.peers.build"))
        self.enterContext(mock.patch("bench.compare.lineup.build", self.build))
        self.enterContext(mock.patch("shutil.which", return_value=None))
        self.build.cmake_program.side_effect = Path
        for name in ("ocaml", "ghc", "java", "go", "cmake_peer"):
            getattr(self.build, name).return_value = Built(Path(name), "25.0")

    def test_seven_workloads_are_collector_bound(self) -> None:
        self.assertEqual([each.name for each in COLLECTOR_BOUND],
                         ["trees", "map", "table", "queue", "deep", "window", "cache"])

    def test_every_workload_meets_every_peer_that_has_a_version_of_it(self) -> None:
        for workload in WORKLOADS + HELD_OUT:
            expected = {"OCaml", "GHC", "Java"} | ({"Boehm"} if workload.name != "sieve" else set())
            with self.subTest(workload.name):
                self.assertEqual(families(workload) - expected,
                                 {"Go"} if workload.suite is Suite.LATENCY else set())
                self.assertLessEqual(expected, families(workload))

    def test_every_suite_has_its_sources(self) -> None:
        for suite, program in peers.PROGRAMS.items():
            name = peers.class_name(suite)
            for source in (f"{program}.ml", f"{name}.hs", f"{name}.java"):
                self.assertTrue((SOURCES / source).exists(), source)

    def test_every_peer_but_go_asks_for_huge_pages(self) -> None:
        for workload in WORKLOADS + HELD_OUT:
            for each in everyone(workload):
                if each.role is Role.PEER and not each.name.startswith("Go"):
                    self.assertRegex(f"{each.command} {each.environment}",
                                     "huge-pages|UseTransparentHugePages")

    def test_java_gets_compact_headers_only_where_they_exist(self) -> None:
        flag = "-XX:+UseCompactObjectHeaders"
        new = peers.java(Suite.LATENCY, "ZGC", 64)
        self.assertLessEqual({flag, "-XX:+UseZGC"}, set(new.command))
        self.build.java.return_value = Built(Path("java"), "17.0.15")
        old = peers.java(Suite.LATENCY, "G1", 64)
        self.assertEqual(old.label, "Java 17.0.15 G1")
        self.assertNotIn(flag, old.command)

    def test_only_the_latency_workloads_have_an_idle_loop(self) -> None:
        self.assertEqual([workload.name for workload in WORKLOADS + HELD_OUT
                          if any(each.role is Role.IDLE for each in everyone(workload))],
                         ["window", "cache"])
