"""The real ocamlc.byte, on the standard library."""

import re
import shutil
import unittest

from bench.ocamlrun.standard_library import compile_arguments, library_sources

from .harness import OURS, REFERENCE, new_directory, run


class CompilerTest(unittest.TestCase):
    def compiled(self, runtime: str, name: str, options: str) -> tuple[dict[str, bytes], str]:
        source, = (path for path in library_sources() if path.name == name)
        directory = new_directory()
        shutil.copy(source, directory)
        outcome = run(runtime, compile_arguments(source), options, directory=directory)
        self.assertEqual(outcome.status, 0, outcome.err)
        return {path.name: path.read_bytes() for path in directory.glob("*.cm?")}, outcome.err

    def test_its_output_is_identical_with_the_heap_verified(self) -> None:
        for name, options in (("list.ml", "debug"), ("stdlib.ml", "verify,nursery=256K"),
                              ("format.ml", "verify,workers=2"), ("camlinternalOO.ml", "verify")):
            with self.subTest(name):
                expected, _ = self.compiled(REFERENCE, name, "")
                found, statistics = self.compiled(OURS, name, f"{options},stats")
                self.assertIn(name.replace(".ml", ".cmo"), found)
                self.assertTrue(found == expected, "the compiled files differ")
                self.assertGreater(sum(map(int, re.findall(r"m..or +(\d+)", statistics))), 1)
