"""Includes point one way: up the table of folders in docs/architecture.md."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).parent.parent
ROWS = re.findall(r"^\| (`\S+/`.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
LAYERS = {folder: row for row, cell in enumerate(ROWS) for folder in re.findall("`(.*?)`", cell)}


def layer(path):
    return LAYERS[max((folder for folder in LAYERS if path.startswith(folder)), key=len)]


def includes(*folders):
    """Pairs of a file and one of the library's that it includes."""
    for file in (file for folder in folders for file in (ROOT / folder).rglob("*.[ch]*")):
        for name in re.findall(r'#include ["<]((?:thunkery|closures|gc|verify)/.*)[">]',
                               file.read_text(errors="replace")):
            if not name.startswith("gc/gc"):  # Boehm's
                yield str(file.relative_to(ROOT)), re.sub("^thunkery/", "include/thunkery/", name)


class LayersTest(unittest.TestCase):
    def test_the_library_includes_only_downwards(self):
        pairs = list(includes("include", "closures", "gc", "verify"))
        self.assertGreater(len(pairs), 500)
        self.assertEqual([(file, name) for file, name in pairs if layer(name) > layer(file)], [])

    def test_programs_use_only_the_public_api(self):
        self.assertEqual([(file, name) for file, name in includes("bench", "examples")
                          if layer(name) != 0 or "/detail/" in name], [])


if __name__ == "__main__":
    unittest.main()
