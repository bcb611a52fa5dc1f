import io
import json
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

from bench.compare.cli import main
from bench.compare.contender import Contender

from .fakes import WORKLOAD, ours, shell


def compare(arguments: list[str], *contenders: Contender) -> tuple[object, str, str]:
    """Returns the exit status, standard output and standard error."""
    status: object
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            status = main(arguments, [WORKLOAD, replace(WORKLOAD, name="other")],
                          lambda: contenders)
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue(), err.getvalue()


class CommandLineTest(unittest.TestCase):
    def setUp(self) -> None:
        self.report = Path(self.enterContext(tempfile.TemporaryDirectory())) / "report.json"

    def test_runs_three_rounds_of_everything_by_default(self) -> None:
        status, out, err = compare([], ours(), shell("echo 42"))
        self.assertEqual(status, 0)
        self.assertIn("(small, other)", out)
        self.assertRegex(err.splitlines()[-1], r"^\[12/12\] other +Peer")

    def test_chooses_workloads_and_rounds_and_writes_json(self) -> None:
        compare(["other", "--rounds", "2", "other", "--json", str(self.report)], ours())
        workload, = json.loads(self.report.read_text())["workloads"]
        self.assertEqual((workload["name"], len(workload["results"][0]["samples"])), ("other", 2))

    def test_our_wrong_checksum_ends_the_run(self) -> None:
        self.assertEqual(
            compare(["--json", str(self.report)], ours("echo 41"), shell("echo 42")),
            (1, "", "error: Thunkery failed on small 7: checksum '41', expected 42\n"))
        self.assertFalse(self.report.exists())

    def test_a_failed_run_spares_the_earlier_report(self) -> None:
        self.report.write_text("earlier")
        compare(["--json", str(self.report)], ours("exit 1"))
        self.assertEqual(self.report.read_text(), "earlier")

    def test_a_failed_peer_is_shown_and_fails_the_run(self) -> None:
        status, out, err = compare(["small"], ours(), shell("echo 41"))
        self.assertEqual(status, 1)
        self.assertRegex(out, "Peer +FAILED: checksum '41'")
        self.assertIn("error: Peer failed on small", err)

    def test_bad_arguments_are_explained(self) -> None:
        for arguments, message in {
            "sieve": "unknown workload 'sieve'; choose from small, other",
            "--rounds=0": "above 0, not '0'",
            "--rounds=many": "above 0, not 'many'",
            "--json=/no/such/directory/report.json": "cannot write /no/such/directory",
            "--json=.": "Is a directory",
            "--fast": "unrecognized arguments: --fast",
        }.items():
            with self.subTest(arguments):
                status, out, err = compare([arguments], ours())
                self.assertEqual((status, out), (2, ""))
                self.assertIn(message, err)
