"""The model names every function of the C API, or a macro or inline function that leads to it."""

import re
import unittest
from pathlib import Path

MODEL = Path(__file__).parent
HEADERS = MODEL.parent.parent / "include/thunkery"

LEFT_OUT = {
    "thk_exit_on_error": "it ends the process",
}
# THK_DEFINE_THUNK pastes these names together.
PASTED = {"thk_after_thk_step", "thk_after_thk_value"}


def code_of(files):
    return re.sub("//.*", "", "\n".join(file.read_text() for file in files))


def names_in(code):
    return set(re.findall(r"\b(?:thk|THK)_\w+", code))


def definitions():
    """The text of each function and macro. Only what begins one starts in the first column."""
    found: dict[str, str] = {}
    start = re.compile(r"(?:#define |(?!typedef|extern)\w[\w *]*?)\b((?:thk|THK)_\w+)\(")
    for text in re.split(r"\n(?=[^\s}])", code_of(HEADERS.glob("*/*.h"))):
        if match := start.match(text):
            found[match[1]] = found.get(match[1], "") + text
    return found


class CoverageTest(unittest.TestCase):
    def test_only_the_listed_calls_are_left_out(self):
        unreached = definitions()
        self.assertGreater(len(unreached), 250)
        pending = names_in(code_of(MODEL.glob("*.[ch]*"))) | PASTED
        while pending:
            pending |= names_in(unreached.pop(pending.pop(), ""))
        self.assertEqual({name for name in unreached if name.islower()}, set(LEFT_OUT))


if __name__ == "__main__":
    unittest.main()
