import io
import os
import tempfile
import unittest
from contextlib import redirect_stderr
from pathlib import Path
from unittest import mock

from bench.compare.errors import BenchError
from bench.compare.toolchains import JAVA


class ToolchainsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.enterContext(redirect_stderr(io.StringIO()))
        self.enterContext(mock.patch("bench.compare.toolchains.ENVIRONMENTS", self.directory))
        self.enterContext(mock.patch.dict(os.environ, PATH=str(self.directory)))

    def fake_micromamba(self, script: str) -> None:
        program = self.directory / "micromamba"
        program.write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
        program.chmod(0o755)

    def test_without_micromamba_the_systems_tools_serve(self) -> None:
        self.assertEqual((JAVA.compiler("javac"), JAVA.runtime()), (["javac"], "java"))

    def test_a_package_is_installed_once_and_its_runtime_is_run_directly(self) -> None:
        self.fake_micromamba('mkdir -p "$4/bin"; touch "$4/bin/java"; echo "$*" >> "$4/calls"')
        prefix = self.directory / "java"
        self.assertEqual(JAVA.compiler("javac"), ["micromamba", "run", "-p", str(prefix), "javac"])
        self.assertEqual(JAVA.runtime(), str(prefix / "bin/java"))
        call, = (prefix / "calls").read_text().splitlines()
        self.assertTrue(call.endswith("-c conda-forge openjdk=25"))

    def test_a_failed_installation_does_not_fall_back_to_a_weaker_peer(self) -> None:
        self.fake_micromamba("echo no such package; exit 1")
        with self.assertRaisesRegex(BenchError, "no such package"):
            JAVA.runtime()
