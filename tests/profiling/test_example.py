"""The space leak of docs/profiling.md, found and mended as that page does it."""

import os
import re

from .readers import HERE, MIB, ReaderTest

SOURCE = (HERE / "../../examples/lazy/profiling/spread.lazy").read_text()
PAGE = (HERE / "../../docs/profiling.md").read_text()


class ExampleTest(ReaderTest):
    def most_alive(self, source):
        (self.folder / "spread.lazy").write_text(source)
        self.call(os.environ["THUNKERY_LAZY"], "build", "spread.lazy", "spread")
        self.assertEqual(self.call("./spread", "1000000", options="census,profile"), "2147483425\n")
        return max(sum(sample.values()) for sample in self.census())

    def test_the_profile_names_the_line_and_the_cure_works(self):
        self.assertGreater(self.most_alive(SOURCE), 40 * MIB)
        self.assertGreater(max(each.get("(stacks,tables)", 0) for each in self.census()), 8 * MIB)
        peak = self.pprof("peak")
        for name in sorted(peak, key=peak.get)[-2:]:
            self.assertRegex(name, "^new widenAtLine4_")
        leaky, cured = re.findall(r"^widen .*$", PAGE, re.MULTILINE)
        self.assertLess(self.most_alive(SOURCE.replace(leaky, cured)), MIB)
