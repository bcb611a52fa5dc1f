"""Running the compiler that THUNKERY_LAZY names, and what it builds."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
COMPILER = os.environ["THUNKERY_LAZY"]
# This builds several times as fast. It also makes no tail calls, which the code must survive.
UNOPTIMISED = "-O0 -Wall -Wno-unused -Wpedantic -Werror"


def run(*command, options="", flags=UNOPTIMISED, directory=None):
    environment = os.environ | {"THUNKERY_OPTIONS": options, "CFLAGS": flags}
    return subprocess.run([str(word) for word in command], env=environment, cwd=directory,
                          capture_output=True, text=True, timeout=300)


class LazyTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    @classmethod
    def build(cls, source, flags=UNOPTIMISED):
        executable = cls.directory / source.stem
        done = run(COMPILER, "build", source, executable, flags=flags)
        if done.returncode != 0:
            raise AssertionError(done.stderr)
        return executable

    def write(self, text, name="test.lazy"):
        path = self.directory / name
        path.write_bytes(text.encode())
        return path

    def assert_prints(self, done, output):
        """The verifier's warnings, such as a CAF missing from an SRT, go to standard error."""
        self.assertEqual((done.stderr, done.stdout, done.returncode), ("", output, 0))

    def assert_fails(self, done, message):
        self.assertIn(message, done.stderr)
        self.assertEqual(done.returncode, 1)
