"""Running a program with options, and the readers of what it writes."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

HERE = Path(__file__).parent
MIB = 1 << 20


class ReaderTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command, options="", text=None):
        done = subprocess.run(command, env=os.environ | {"THUNKERY_OPTIONS": options},
                              cwd=self.folder, input=text, capture_output=True, text=True,
                              errors="surrogateescape", timeout=300)
        self.assertEqual((done.returncode, done.stderr), (0, ""), command)
        return done.stdout

    def pprof(self, measure, *flags):
        """Each function's own and cumulative amounts."""
        unit = [] if measure == "closures" else ["-unit=B"]
        table = self.call(os.environ["PPROF"], "-top", "-nodefraction=0", *unit,
                          f"-sample_index={measure}", *flags, "thunkery.pprof")
        rows = re.findall(r"^ *(\d+)B? +\S+% +\S+% +(\d+)B? +\S+%  (.*)$", table, re.MULTILINE)
        return defaultdict(lambda: (0, 0), {name: (int(own), int(all)) for own, all, name in rows})

    def census(self):
        """The bytes under each name in each sample."""
        text = (self.folder / "thunkery.hp").read_text()
        return [{unquote(name): int(size) for name, size in re.findall(r"(\S+)\t(\d+)", sample)}
                for sample in text.split("\nBEGIN_SAMPLE ")[1:]]

    def chart(self):
        """The words on hp2ps's chart, once Ghostscript has drawn it."""
        self.call("hp2ps", "-t0", "-m20", "thunkery.hp")
        return self.call("gs", "-q", "-sDEVICE=txtwrite", "-o", "-", "-c",
                         "/show { = } bind def", "-f", "thunkery.ps")

    def trace(self, text):
        return dict(json.loads(self.call("node", HERE / "read_trace.mjs",
                                         os.environ["TRACE_ENGINE"], text=text)))
