"""Configures the library beside made-up libunwinds. CMAKE, CC, CXX and AR name the tools."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DECLARATION = 'extern "C" int unw_backtrace(void**, int);\n'
DEFINITION = "int unw_backtrace(void** frames, int count) { return 0; }\n"
# Files of the build tree, each with what it says only if the library uses libunwind.
SIGNS = {
    "compile_commands.json": "-DTHUNKERY_LIBUNWIND",
    "thunkery.pc": "-lunwind",
    "CMakeFiles/Export/**/thunkery-targets.cmake": "LINK_ONLY:unwind",
    "CPackConfig.cmake": "libunwind-dev",
}


class LibunwindTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def call(self, tool, *arguments):
        done = subprocess.run([os.environ[tool], *arguments], cwd=self.folder, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode, 0, done.stdout)

    def install(self, header, source):
        """The compiler finds this libunwind before any that the machine has."""
        (self.folder / "libunwind.h").write_text(header)
        (self.folder / "unwind.c").write_text(source)
        self.call("CC", "-c", "-fPIC", "unwind.c")
        self.call("AR", "rcs", "libunwind.a", "unwind.o")

    def assert_used(self, is_used, *settings):
        self.call("CMAKE", "-S", ROOT, "-B", "build", "-DTHUNKERY_VARIANTS=default",
                  "-DTHUNKERY_TESTS=OFF", "-DTHUNKERY_PROGRAMS=OFF",
                  "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_CXX_FLAGS=-I{self.folder}",
                  f"-DCMAKE_EXE_LINKER_FLAGS=-L{self.folder}", *settings)
        for name, sign in SIGNS.items():
            file, = (self.folder / "build").glob(name)
            self.assertEqual(sign in file.read_text(), is_used, name)

    def test_one_tree_follows_what_is_installed(self):
        for machine, header, source, is_used in (
                ("with none", "#error there is no such header\n", "int nothing;\n", False),
                ("with libunwind", DECLARATION, DEFINITION, True),
                ("with LLVM's", "int unw_step();\n", "int unw_step(void) { return 0; }\n", False),
                ("with LLVM's library but the other's header", DECLARATION, "int llvm;\n", False)):
            with self.subTest(machine):
                self.install(header, source)
                self.assert_used(is_used)

    def test_the_option_refuses_it(self):
        self.install(DECLARATION, DEFINITION)
        self.assert_used(False, "-DTHUNKERY_LIBUNWIND=OFF")


if __name__ == "__main__":
    unittest.main()
