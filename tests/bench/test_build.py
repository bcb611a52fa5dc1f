import io
import tempfile
import unittest
from contextlib import redirect_stderr
from pathlib import Path

from bench.compare.build import compile_if_stale
from bench.compare.commands import version_of
from bench.compare.errors import BenchError


class BuildTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(redirect_stderr(io.StringIO()))
        self.source, self.product = directory / "source", directory / "out/product"
        self.source.write_text("first")

    def rebuilds(self, script: str = "cp source product", version: str = "1.0") -> bool:
        if self.product.exists():
            self.product.write_text("untouched")
        compile_if_stale(self.source, ["sh", "-c", script], version, self.product)
        return self.product.read_text() != "untouched"

    def test_rebuilds_only_for_a_new_source_compiler_or_command(self) -> None:
        self.assertTrue(self.rebuilds())
        self.assertFalse(self.rebuilds())
        self.source.write_text("second")
        self.assertTrue(self.rebuilds())
        self.assertTrue(self.rebuilds(version="2.0"))
        self.assertTrue(self.rebuilds("cat source > product", version="2.0"))

    def test_a_failed_build_shows_the_compilers_message_and_stays_stale(self) -> None:
        for _ in range(2):
            with self.assertRaisesRegex(BenchError, "failed:\nfirst"):
                self.rebuilds("touch product; cat source >&2; exit 1")

    def test_version_is_the_first_number_printed(self) -> None:
        self.assertEqual(version_of("echo", "openjdk 17.0.15 2025-04-15"), "17.0.15")

    def test_a_missing_compiler_is_named(self) -> None:
        with self.assertRaisesRegex(BenchError, "cannot run /no/such/compiler"):
            version_of("/no/such/compiler")
