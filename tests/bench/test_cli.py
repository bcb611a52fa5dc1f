import io
import json
import tempfile
import unittest
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

from bench.compare.cli import main, report_again
from bench.compare.contender import LOG, Contender, Role
from bench.compare.logs import log_of
from bench.compare.sections import Section

from .fakes import WORKLOAD, hog, ours, shell


def outcome(command: Callable[[], int]) -> tuple[object, str, str]:
    """Returns the exit status, standard output and standard error."""
    status: object
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            status = command()
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue(), err.getvalue()


class CommandLineTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.report = self.directory / "report.json"

    def compare(self, arguments: list[str], *contenders: Contender) -> tuple[object, str, str]:
        return outcome(lambda: main(
            arguments, [WORKLOAD, replace(WORKLOAD, name="other")],
            lambda sections, _: [each for each in contenders if each.sections & sections],
            self.directory))

    def test_runs_three_rounds_of_everything_by_default(self) -> None:
        status, out, err = self.compare([], ours(), shell("echo 42"))
        self.assertEqual(status, 0)
        self.assertIn("(small, other)", out)
        self.assertRegex(err, r"\[round 3, 4/4\] other +Peer")

    def test_a_peer_out_of_contention_runs_once_unless_all_are_repeated(self) -> None:
        for flags, runs in (([], 1), (["--repeat-all"], 2)):
            _, out, _ = self.compare(["small", "--rounds=2", *flags], ours(), hog("70"))
            self.assertRegex(out, rf"Hog +\| +{runs} \|")
            self.assertEqual("The others ran fewer times." in out, not flags)

    def test_a_peer_whose_fixed_heap_is_too_small_does_not_fail_the_run(self) -> None:
        status, out, _ = self.compare(["small"], ours(), shell("echo OutOfMemoryError >&2"))
        self.assertEqual(status, 0)
        self.assertIn("too small", out)

    def test_chooses_workloads_and_rounds_and_writes_json(self) -> None:
        self.compare(["other", "--rounds", "2", "other", "--json", str(self.report)], ours())
        workload, = json.loads(self.report.read_text())["workloads"]
        self.assertEqual((workload["name"], len(workload["results"][0]["samples"])), ("other", 2))

    def test_our_wrong_checksum_ends_the_run(self) -> None:
        self.assertEqual(
            self.compare(["--json", str(self.report)], ours("echo 41"), shell("echo 42")),
            (1, "", "error: Thunkery failed on small 7: checksum '41', expected 42\n"))
        self.assertFalse(self.report.exists())

    def test_a_failed_run_spares_the_earlier_report(self) -> None:
        self.report.write_text("earlier")
        self.compare(["--json", str(self.report)], ours("exit 1"))
        self.assertEqual(self.report.read_text(), "earlier")

    def test_a_failed_peer_is_shown_and_fails_the_run(self) -> None:
        status, out, err = self.compare(["small"], ours(), shell("echo 41"))
        self.assertEqual(status, 1)
        self.assertRegex(out, "Peer [ |]+FAILED: checksum '41'")
        self.assertIn("error: Peer failed on small", err)

    def test_runs_only_the_contenders_of_the_sections_chosen(self) -> None:
        compact = replace(ours(), sections=frozenset({Section.COMPACT}))
        status, out, _ = self.compare(["--section=compact", "--rounds=1"], ours("exit 1"), compact)
        self.assertEqual(status, 0)
        self.assertIn("compact words", out)

    def test_a_section_with_none_of_the_workloads_is_explained(self) -> None:
        self.assertEqual(self.compare(["--section=threads"], ours()),
                         (1, "", "error: none of those workloads is in the section threads\n"))

    def test_a_limit_that_is_too_small_is_a_result_and_a_crash_is_not(self) -> None:
        sections = frozenset({Section.HEAP_LIMIT})
        for message, expected in {"exhausted": (0, "too small"), "broken": (1, "failed")}.items():
            limited = replace(shell(f"echo {message} >&2; exit 1", role=Role.LIMITED),
                              sections=sections, limit=2)
            logging = replace(ours("echo 42"), sections=sections, read_log=lambda _: log_of([]),
                              command=("sh", "-c", f"touch {LOG}; echo 42"))
            status, out, _ = self.compare(["small", "--rounds=1"], logging, limited)
            self.assertEqual(status, expected[0])
            self.assertIn(expected[1], out)

    def test_saved_results_give_the_same_reports(self) -> None:
        _, text, _ = self.compare(["--rounds=1"], ours(), shell("echo 42"))
        page, chart = self.directory / "again.html", self.directory / "again.svg"
        again = outcome(lambda: report_again([f"--html={page}", f"--svg={chart}"], self.directory))
        self.assertEqual(again[:2], (0, text))
        self.assertEqual(page.read_text(), (self.directory / "report.html").read_text())
        self.assertEqual(chart.read_text(), (self.directory / "speed.svg").read_text())

    def test_bad_saved_results_are_explained(self) -> None:
        for contents, message in {None: "cannot read", "{": "is not what", "[]": "is not what",
                                  "{}": "lacks 'machine'"}.items():
            if contents:
                self.report.write_text(contents)
            status, _, err = outcome(lambda: report_again([str(self.report)], self.directory))
            self.assertEqual(status, 1)
            self.assertIn(message, err)

    def test_bad_arguments_are_explained(self) -> None:
        for arguments, message in {
            "sieve": "unknown workload 'sieve'; choose from small, other",
            "--rounds=0": "above 0, not '0'",
            "--rounds=many": "above 0, not 'many'",
            "--json=/no/such/directory/report.json": "cannot write /no/such/directory",
            "--json=.": "Is a directory",
            "--section=all": "unknown section 'all'; choose from native, stalls",
            "--scale=nan": "above 0 and at most 1, not 'nan'",
            "--html=.": "Is a directory",
            "--fast": "unrecognized arguments: --fast",
        }.items():
            with self.subTest(arguments):
                status, out, err = self.compare([arguments], ours())
                self.assertEqual((status, out), (2, ""))
                self.assertIn(message, err)
