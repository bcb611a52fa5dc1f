"""Builds a C and a C++ client outside the tree, in each way that Thunkery can be had.

`./dev package` builds the libraries and runs this.
"""

import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build/release"
SUFFIXES = {"default": "", "separate": "-separate", "odd": "-odd", "compact": "-compact"}
COMPILERS = {"gcc": "g++", "clang": "clang++"}
LINKING = {"pie": ["-fPIE", "-pie"], "fixed": ["-fno-pic", "-no-pie"], "lto": ["-flto"]}


def run(*command, cwd=None, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        raise AssertionError(f"{shlex.join(map(str, command))} failed:\n{done.stdout}")
    return done.stdout


def setUpModule():
    global WORK, PREFIX
    WORK = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    shutil.copytree(HERE, WORK / "client")
    # Moved after installing, since nothing in it may remember the prefix.
    run("cmake", "--install", BUILD, "--prefix", WORK / "staged")
    PREFIX = (WORK / "staged").rename(WORK / "prefix")


def library_folder(prefix):
    return next(prefix.rglob("libthunkery.a")).parent


class ClientTest(unittest.TestCase):
    def check(self, program, cpp):
        answer, allocator, *unwinder = run(program, THUNKERY_OPTIONS="").splitlines()
        self.assertEqual(answer, str(2**40))
        self.assertIn("libc.so", allocator)
        if cpp:
            self.assertIn("libgcc_s", unwinder[0])

    def with_cmake(self, c_libraries, cpp_libraries, *settings):
        build = Path(tempfile.mkdtemp(dir=WORK))
        run("cmake", "-G", "Ninja", "-S", WORK / "client", "-B", build, *settings,
            f"-DC_LIBRARIES={';'.join(c_libraries)}", f"-DCXX_LIBRARIES={';'.join(cpp_libraries)}")
        run("cmake", "--build", build)
        for language, libraries in ("c", c_libraries), ("cpp", cpp_libraries):
            for library in libraries:
                with self.subTest(language=language, library=library):
                    self.check(build / f"{language}-{library}", cpp=language == "cpp")

    def compile_with_pkg_config(self, prefix, compiler, source, *flags, suffix="", static=False):
        folder = library_folder(prefix)
        found = shlex.split(run("pkg-config", "--cflags", "--libs", *["--static"] * static,
                                f"thunkery-big-integer{suffix}",
                                PKG_CONFIG_PATH=str(folder / "pkgconfig")))
        if static:
            found = [re.sub("^-l(thunkery.*)", r"-l:lib\1.a", flag) for flag in found]
        standard = "-std=c++20" if source.endswith(".cpp") else "-std=c11"
        run(compiler, standard, "-O2", "-Wall", "-Werror", WORK / "client" / source, *found, *flags,
            f"-Wl,-rpath,{folder}", "-o", WORK / "a.out")
        return WORK / "a.out"

    def with_pkg_config(self, prefix, compiler, source, *flags, static=False, **variant):
        program = self.compile_with_pkg_config(prefix, compiler, source, *flags, static=static,
                                               **variant)
        self.assertEqual("libthunkery" not in run("ldd", program), static)
        self.check(program, cpp=source.endswith(".cpp"))


class Installed(ClientTest):
    def test_find_package_gives_every_variant_static_and_shared(self):
        libraries = [f"big-integer{suffix}{kind}"
                     for suffix in SUFFIXES.values() for kind in ("", "-shared")]
        self.with_cmake(libraries, ["big-integer", "big-integer-compact-shared"],
                        f"-DCMAKE_PREFIX_PATH={PREFIX}")

    def test_pkg_config_serves_c_however_it_is_linked(self):
        for compiler, linking, static, suffix in itertools.product(
                COMPILERS, LINKING, (False, True), ("", "-compact")):
            with self.subTest(compiler=compiler, linking=linking, static=static, suffix=suffix):
                self.with_pkg_config(PREFIX, compiler, "client.c", *LINKING[linking],
                                     static=static, suffix=suffix)

    def test_pkg_config_serves_cpp_from_either_compiler(self):
        for compiler, linking, static in (("g++", "fixed", False), ("clang++", "lto", True),
                                          ("clang++", "pie", False)):
            with self.subTest(compiler=compiler, linking=linking, static=static):
                self.with_pkg_config(PREFIX, compiler, "client.cpp", *LINKING[linking],
                                     static=static, suffix="-odd")

    def test_a_client_of_another_variant_fails_to_link(self):
        for compiler, source, missing in (("gcc", "client.c", "thk_heap_create_odd"),
                                          ("g++", "client.cpp", "odd_variant")):
            with self.subTest(source), self.assertRaisesRegex(AssertionError,
                                                              f"undefined.*{missing}"):
                self.compile_with_pkg_config(PREFIX, compiler, source, "-DTHUNKERY_ODD", "-O0")

    def test_clients_are_given_libunwind_only_if_the_library_calls_it(self):
        folder = library_folder(PREFIX)
        calls_it = "unw_backtrace" in run("nm", "--undefined-only", folder / "libthunkery.a")
        for name in "pkgconfig/thunkery.pc", "cmake/thunkery/thunkery-targets.cmake":
            self.assertEqual("unwind" in (folder / name).read_text(), calls_it, name)

    def test_each_variant_has_its_offsets_as_json(self):
        for variant in SUFFIXES:
            offsets = json.loads((library_folder(PREFIX) / f"thunkery/abi-{variant}.json")
                                 .read_text())
            header = (PREFIX / f"include/thunkery/abi/{variant}.h").read_text()
            self.assertIn(f'"{offsets["fingerprint"]}"', header)

    def test_only_what_the_headers_declare_is_exported(self):
        declared = set(re.findall(r"\w+", "".join(
            header.read_text() for header in (PREFIX / "include").rglob("*.h*"))))
        libraries = list(library_folder(PREFIX).glob("*.so"))
        self.assertEqual(len(libraries), 2 * len(SUFFIXES))
        for library in libraries:
            listing = run("nm", "-DC", "--defined-only", "--without-symbol-versions", library)
            symbols = [line.split(" ", 2)[2] for line in listing.splitlines() if " A " not in line]
            self.assertGreater(len(symbols), 10)
            for symbol in symbols:
                name = re.sub(r"^auto |^.* for |[(<[].*|_(default|separate|odd|compact)$", "",
                              symbol)
                self.assertRegex(name, "^(thk_|thunkery::)")
                parts = re.findall(r"\w+", re.sub(r"thunkery::\w+_variant::", "", name))
                self.assertLessEqual(set(parts), declared, symbol)


class DebianPackage(ClientTest):
    def test_serves_both_languages(self):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", WORK / "deb")
        package = next((WORK / "deb").glob("*.deb"))
        self.assertIn("libmimalloc", run("dpkg-deb", "--field", package, "Depends"))
        run("dpkg-deb", "--extract", package, WORK / "root")
        self.with_pkg_config(WORK / "root/usr", "gcc", "client.c")
        self.with_cmake(["big-integer"], ["big-integer-shared"],
                        f"-DCMAKE_PREFIX_PATH={WORK / 'root/usr'}")


class Fetched(ClientTest):
    def test_from_a_git_url_and_optimised_at_link_time(self):
        repository = WORK / "repository"
        shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns("build", ".git"))
        run("git", "init", "-b", "main", cwd=repository)
        run("git", "add", ".", cwd=repository)
        run("git", "-c", "user.name=Test", "-c", "user.email=", "commit", "-m", "Test",
            cwd=repository)
        self.with_cmake(["big-integer"], ["big-integer"], f"-DREPOSITORY={repository.as_uri()}",
                        "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON")


if __name__ == "__main__":
    unittest.main()
