"""Each program must do on our runtime just what it does on ocamlrun."""

import unittest

from .harness import OURS, REFERENCE, bytecode, run

# Stress moves everything at each allocation, which finds a primitive that holds a stale value.
THOROUGH = ("", "debug", "stress", "verify,stress=101")


class ProgramTest(unittest.TestCase):
    maxDiff = None

    def check(self, name: str, *arguments: str, status: int = 0,
              settings: tuple[str, ...] = THOROUGH) -> None:
        command = [str(bytecode(name)), *arguments]
        expected = run(REFERENCE, command)
        self.assertEqual(expected.status, status, expected.err)
        self.assertNotEqual(expected.out, "")
        for options in settings:
            with self.subTest(options):
                found = run(OURS, command, options)
                self.assertEqual(found.err, expected.err)
                self.assertEqual(found.out.splitlines(), expected.out.splitlines())
                self.assertEqual(found.status, status)

    def test_calls_closures_and_exceptions(self) -> None:
        self.check("control")

    def test_integers(self) -> None:
        self.check("integers")

    def test_floats(self) -> None:
        self.check("floats")

    def test_strings_and_digests(self) -> None:
        self.check("strings")

    def test_arrays(self) -> None:
        self.check("arrays")

    def test_compare_hash_and_marshal(self) -> None:
        self.check("structure")

    def test_deep_and_large_structures(self) -> None:
        self.check("large", settings=("", "verify,nursery=1M", "debug"))

    def test_lazy_values_objects_and_obj(self) -> None:
        self.check("blocks")

    def test_weak_arrays_ephemerons_and_finalisers(self) -> None:
        self.check("weakness")

    def test_channels_and_sys(self) -> None:
        self.check("files", "one", "--two", "", status=7)

    def test_signals(self) -> None:
        self.check("signals")

    def test_lexers_and_parsers(self) -> None:
        self.check("parsing_engines")

    def test_running_out_of_stack_or_of_addresses(self) -> None:
        self.check("overflow", settings=("", "verify"))

    def test_an_uncaught_exception_goes_to_printexc(self) -> None:
        self.check("uncaught", status=2)

    def test_an_uncaught_exception_is_described_without_printexc(self) -> None:
        for way in ("constant", "arguments", "assertion"):
            self.check("failures", way, status=2, settings=("verify,stress",))
