"""What only this runtime does: its errors, and its limits."""

import signal
import struct
import subprocess
import unittest
from pathlib import Path

from .harness import OURS, Outcome, bytecode, environment, new_directory, run

TRAILER_SIZE = 16


def sections_of(program: Path) -> dict[bytes, bytes]:
    data = program.read_bytes()
    count, = struct.unpack_from(">I", data, -TRAILER_SIZE)
    end = len(data) - TRAILER_SIZE - 8 * count
    sections = {}
    for name, size in reversed(list(struct.iter_unpack(">4sI", data[end:-TRAILER_SIZE]))):
        sections[name] = data[end - size:end]
        end -= size
    return sections


def linked(sections: dict[bytes, bytes]) -> bytes:
    contents = b"".join(struct.pack(">4sI", name, len(data)) for name, data in sections.items())
    return b"".join([*sections.values(), contents, struct.pack(">I", len(sections)),
                     b"Caml1999X030"])


def marshalled(body: bytes) -> bytes:
    return struct.pack(">5I", 0x8495A6BE, len(body), 0, 0, 0) + body


class BadFileTest(unittest.TestCase):
    def assert_refused(self, content: bytes, message: str) -> None:
        path = new_directory() / "program"
        path.write_bytes(content)
        outcome = run(OURS, [path])
        self.assertEqual((outcome.status, outcome.out), (2, ""))
        self.assertIn(f"thunkery-ocamlrun: {path}: ", outcome.err)
        self.assertIn(message, outcome.err)

    def test_no_file(self) -> None:
        for arguments, message in (("", "usage:"), ("missing", "missing: No such file"),
                                   (".", "not a regular file")):
            outcome = run(OURS, arguments.split())
            self.assertEqual(outcome.status, 2)
            self.assertIn(message, outcome.err)

    def test_not_bytecode(self) -> None:
        for content in (b"", b"let () = print_string \"source\"\n", Path(OURS).read_bytes()):
            self.assert_refused(content, "not an OCaml bytecode executable")

    def test_another_version(self) -> None:
        self.assert_refused(bytecode("failures").read_bytes()[:-3] + b"031", "marked Caml1999X031")

    def test_cut_short(self) -> None:
        whole = bytecode("failures").read_bytes()
        for part in (whole[:-1], whole[:100], whole[-200:], whole[-TRAILER_SIZE:], whole[-12:]):
            self.assert_refused(part, "cut short")

    def test_damaged_sections(self) -> None:
        sound = sections_of(bytecode("failures"))
        self.assert_refused(linked({b"DATA": sound[b"DATA"]}), "no CODE section")
        self.assert_refused(linked(sound | {b"DATA": sound[b"DATA"][:-1]}), "DATA section is dam")
        self.assert_refused(linked(sound | {b"DATA": marshalled(b"\x40")}), "not an array")

    def test_damaged_code(self) -> None:
        getglobal, branch, c_call1 = 53, 84, 93
        sound = sections_of(bytecode("failures"))
        for words, message in (([0, 999], "word 1: 999 is no instruction"),
                               ([branch], "the instruction is cut short"),
                               ([branch, 0], "no instruction starts there"),
                               ([branch, -9], "no instruction starts there"),
                               ([getglobal, 1 << 20], "global 1048576 is out of range"),
                               ([c_call1, -1], "primitive -1 is out of range")):
            code = struct.pack(f"<{len(words)}i", *words)
            self.assert_refused(linked(sound | {b"CODE": code}), message)


class RunningTest(unittest.TestCase):
    def test_a_missing_primitive_fails_by_name_only_when_it_is_called(self) -> None:
        program = bytecode("failures")
        self.assertEqual(run(OURS, [program, "nothing"]), Outcome(0, "before\n"))
        outcome = run(OURS, [program, "primitive"])
        self.assertEqual((outcome.status, outcome.out), (2, "before\n"))
        self.assertIn("the primitive caml_ba_create", outcome.err)

    def test_a_full_heap_raises_out_of_memory_and_recovers(self) -> None:
        self.assertEqual(run(OURS, [bytecode("failures"), "memory"], "verify,max-heap=8M"),
                         Outcome(2, "before\nrecovered\nrecovered\n",
                                 "Fatal error: exception Out_of_memory\n"))

    def test_ocamlrunparam_limits_the_stack(self) -> None:
        for parameters, result in (("b,l=1000k", "Stack overflow"), ("l=2M,v=0", "400000")):
            outcome = run(OURS, [bytecode("overflow")], parameters=parameters)
            self.assertEqual(outcome.out.splitlines()[0], f"deep: {result}")

    def test_bad_settings_are_named(self) -> None:
        program = bytecode("failures")
        self.assertIn("l=lots in OCAMLRUNPARAM", run(OURS, [program], parameters="l=lots").err)
        self.assertIn('unknown option "verfy"', run(OURS, [program], "verfy").err)

    def test_damaged_marshalled_data_raises_failure(self) -> None:
        damaged = (b"\xa0\x41", b"\x04\x01", b"\x0a\xff\xff\xff\xff", b"\x13" + b"\x7f" * 7 + b"\0",
                   b"\x08\0\0\x04\xfc\x40", b"\x08\0\0\0\xfc", b"\x08\0\0\0\xff",
                   b"\x17" + b"\xff" * 8, b"\x1f", b"")
        given = b"".join(map(marshalled, (*damaged, b"\x19_x\0", b"\x41")))
        outcome = run(OURS, [bytecode("failures"), "unmarshal"], "verify,stress", given=given)
        self.assertEqual(outcome.out.splitlines()[1:],
                         [*["input_value: ill-formed message"] * len(damaged),
                          "input_value: unknown custom block identifier", "read"])

    def test_a_signal_interrupts_a_wait_for_input(self) -> None:
        with subprocess.Popen([OURS, bytecode("failures"), "read"], env=environment("verify"),
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            self.assertEqual(process.stdout.readline(), b"before\n")
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(timeout=60), 0)
            self.assertEqual(process.stdout.read(), b"broken\n")
