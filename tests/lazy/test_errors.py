"""Mistakes in the source, and input past the limits."""

from .support import COMPILER, LazyTest, run

MISTAKES = {
    "": "1:1: error: main is not defined",
    "main = do\n  print x": "2:9: error: x is not defined",
    "main = 1\nunused = Foo": "2:10: error: Foo is not defined",
    "main = (1 +\n  2": "2:4: error: expected ')', but found the end of the file",
    "main = 1 +\n2": "2:1: error: expected an expression, but found '2', which is not indented",
    'main = "é" ++ λ': "1:15: error: unexpected character 'λ'",
    "main =\u00a01": "1:7: error: unexpected character '\u00a0', or '\\xc2\\xa0'",
    'main = "abc\n': "1:8: error: unclosed quote",
    'main = "\\q"': "1:8: error: Unknown escape sequence",
    "main = 'ab'": "1:8: error: a character literal holds one byte",
    "main = 1.5": "1:8: error: this language has only decimal integers",
    "main = 0x10": "1:8: error: this language has only decimal integers",
    "main = 1\n  {- {- -}": "2:3: error: unclosed comment",
    "import Data.List": "1:1: error: this language has no 'import' declarations",
    "main :: IO ()": "1:6: error: this language has no type signatures",
    "main = 1\nf = 2\nmain = 3": "3:1: error: main is defined twice",
    'f = "equations"\nf x = 1': "2:1: error: f is defined twice",
    "data T = A | A": "1:14: error: A is defined twice",
    "f x x = 1": "1:5: error: x is bound twice in one pattern",
    "f 1 = 1\nf 1 2 = 2": "2:1: error: the equations for f have different numbers of arguments",
    "f (Just a b) = 1": "1:4: error: the number of fields of Just is 1, not 2",
    "f (g x) = 1": "1:4: error: expected a pattern, but found an expression",
    "f (-a) (-b) = 1": "1:4: error: expected a pattern, but found an expression",
    "-x = 1": "1:1: error: expected a pattern, but found an expression",
    "f A@x = 1": "1:3: error: expected a variable before '@'",
    "main = print _": "1:14: error: expected an expression, but found a pattern",
    "main = do\n  x <- yield": "1:8: error: a do block must end with an expression",
    "foreign double sin(double)": "1:9: error: a C function takes int or long",
    "!main = 1": "1:1: error: a global cannot be strict",
}

NAMES = [f"v{i}" for i in range(31)]
TOO_MUCH = {
    "(" * 100_000: "nested more than 400 deep",
    "1" + " + 1" * 100_000: "nested more than 400 deep",
    "1" + " : 1" * 100_000: "nested more than 400 deep",
    "let a = " * 100_000: "nested more than 400 deep",
    "($) " * 10_000: "nested more than 400 deep",
    "[1 | " + "True, " * 10_000 + "True]": "nested more than 400 deep",
    "do {" + "[] <- yield; " * 10_000 + "yield}": "nested more than 400 deep",
    f"({', '.join('1' * 31)})": "at most 30 fields",
    f"\\{' '.join(NAMES)} -> 1": "more than 30 variables",
    f"do {{{''.join(f'{name} <- yield; ' for name in NAMES)} print [{', '.join(NAMES)}]}}":
        "more than 30 variables",
    f"let {{{''.join(f'a{i} = z; ' for i in range(64))} z = 1}} in z":
        "more than 64 local definitions",
}


class ErrorsTest(LazyTest):
    def test_each_mistake_has_its_line_and_column_with_either_line_ending(self):
        for text, message in MISTAKES.items():
            for ending in ("\n", "\r\n"):
                with self.subTest(text=text, ending=ending):
                    source = self.write(text.replace("\n", ending))
                    self.assert_fails(run(COMPILER, "c", source), f"{source}:{message}")

    def test_input_past_a_limit_is_refused(self):
        for text, message in TOO_MUCH.items():
            with self.subTest(text[:40]):
                self.assert_fails(run(COMPILER, "c", self.write(f"main = {text}")), message)

    def test_nesting_within_the_limit_compiles(self):
        for text in ("1" + " + 1" * 390, "id (" * 190 + "1" + ")" * 190, "id $ " * 390 + "1"):
            with self.subTest(text[:40]):
                done = run(COMPILER, "c", self.write(f"main = {text}"))
                self.assertEqual((done.stderr, done.returncode), ("", 0))
