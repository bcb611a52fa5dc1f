"""usage: gdb_test.py DEBUGGEE. Runs the extension in gdb, on a live process and on its core."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXTENSION = Path(__file__).parents[2] / "verify/gdb/thunkery.py"
DEBUGGEE = sys.argv.pop(1)

EXPECTED = {
    "print list": ["= Cons{raw 1, Cons{raw -2, 0}}"],
    "print text": ["= RawArray<char>{'hello'}"],
    "print thunk": ["= Later{unevaluated, -7}"],
    "print wild": ["= <invalid 0x122a8>"],
    "print stale": ["= <stale 0x"],
    "print info": ["= the table of Later"],
    "thunkery-value /1 list": ["Cons{raw 1, Cons@0x", "tag 1"],
    "thunkery-value thunk.bits_": ["Later{unevaluated, -7}", "tag 0"],
    "thunkery-info thunk": ["name Later", "kind thunk", "payload words 2", "pointer mask 0b11"],
    "thunkery-info info": ["name Later"],
    "thunkery-info 0x122a8": ["Cannot access memory"],
    "thunkery-block list": ["use small", "state old"],
    "thunkery-block thunk": ["state young"],
    "thunkery-block stale": ["use held_back", "vacated by collection 1"],
    "thunkery-block wild": ["is in no heap"],
}


def gdb(files, commands):
    arguments = [part for command in commands for part in ("-ex", command)]
    return subprocess.run(["gdb", "-nx", "-batch", "-x", EXTENSION, *arguments, *files],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def reason_to_skip():
    """What this machine's gdb cannot do, whatever the extension and the debuggee are."""
    output = subprocess.run(["gdb", "-nx", "-batch", "-ex", "python pass", "-ex", "run", "true"],
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    if "is not supported in this copy of GDB" in output:
        return "gdb was built without Python"
    if "ptrace" in output and "exited normally" not in output:
        return "this machine does not let gdb use ptrace"
    return None


class ExtensionTest(unittest.TestCase):
    def check(self, files, before, after=()):
        asked = [part for command in EXPECTED for part in ("echo @@@\\n", command)]
        output = gdb(files, [*before, "frame function main", *asked, *after])
        answers = [" ".join(answer.split()) for answer in output.split("@@@")[1:]]
        self.assertEqual(len(answers), len(EXPECTED), output)
        for (command, parts), answer in zip(EXPECTED.items(), answers):
            for part in parts:
                self.assertIn(part, answer, command)

    def test_a_live_process_and_its_core_file(self):
        with tempfile.TemporaryDirectory() as folder:
            core = Path(folder) / "core"
            self.check([DEBUGGEE], ["run"], [f"generate-core-file {core}"])
            self.check([DEBUGGEE, core], [])


if reason := reason_to_skip():
    print(f"skipped: {reason}")
    sys.exit(77)
unittest.main()
