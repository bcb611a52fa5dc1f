"""thunkery-lazy itself."""

import re

from .support import COMPILER, HERE, LazyTest, run


class CommandTest(LazyTest):
    def test_run_treats_names_and_arguments_as_text(self):
        name = "-a \"b\" $(touch c) ??' %s\\.lazy"
        self.write("main = do\n  [a, b] <- getArgs\n  putStr (a ++ b)\n  case a of [] -> 1", name)
        done = run(COMPILER, "run", name, "--help", "; *", directory=self.directory)
        self.assertEqual(done.stdout, "--help; *")
        self.assert_fails(done, f"error: {name}:4:3: no pattern matches\n")
        self.assertFalse((self.directory / "c").exists())

    def test_crlf_and_a_byte_order_mark_change_nothing(self):
        text = (HERE / "language.lazy").read_text(encoding="utf-8")
        plain = run(COMPILER, "c", self.write(text)).stdout
        self.assertIn("THK_THUNK_ENTRY", plain)
        windows = self.write("\ufeff" + text.replace("\n", "\r\n"))
        self.assert_prints(run(COMPILER, "c", windows), plain)

    def test_utf_16_is_refused_by_name(self):
        source = self.directory / "wide.lazy"
        source.write_text("main = yield", encoding="utf-16")
        self.assert_fails(run(COMPILER, "c", source), "1:1: error: the file is in UTF-16")

    def test_code_for_another_abi_is_refused_at_start_up(self):
        program = self.build(self.write("main = putChar 'a'"))
        program.write_bytes(re.sub(rb"word_size=\d", b"word_size=2", program.read_bytes()))
        self.assert_fails(run(program), "word_size is 2 in the code")

    def test_a_missing_c_function_is_named(self):
        source = self.write("foreign void no_such_function()\nmain = no_such_function")
        self.assert_fails(run(COMPILER, "run", source), "no_such_function")

    def test_a_file_that_cannot_be_read_is_named(self):
        self.assert_fails(run(COMPILER, "run", "missing.lazy"), "missing.lazy: No such file")
        self.assert_fails(run(COMPILER, "c", self.directory), "Is a directory")

    def test_the_source_is_not_overwritten(self):
        source = self.write("main = yield")
        self.assert_fails(run(COMPILER, "build", source, source), "would overwrite its source")
        self.assertEqual(source.read_text(), "main = yield")

    def test_usage(self):
        self.assertIn("run FILE", run(COMPILER, "--help").stdout)
        for words in ([], ["run"], ["build", "a"], ["rnu", "a"]):
            done = run(COMPILER, *words)
            self.assertEqual((done.returncode, done.stderr[:6]), (2, "usage:"))
