"""Builds the peers that CMake does not, and asks each program for its version."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import BenchError

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "bench/peers"
OUTPUT = ROOT / "build/peers"
CMAKE_OUTPUT = ROOT / "build/release/bin"


@dataclass(frozen=True)
class Built:
    path: Path
    version: str


def output_of(command: Sequence[str], directory: Path | None = None) -> str:
    try:
        done = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}; "
                         "./dev bench installs and builds what it needs") from error
    if done.returncode != 0:
        raise BenchError(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


def version_of(*command: str) -> str:
    found = re.search(r"\d+(\.\d+)*", output_of(command))
    if found is None:
        raise BenchError(f"{shlex.join(command)} printed no version")
    return found.group()


def compile_if_stale(source: Path, command: Sequence[str], version: str, product: Path) -> Built:
    """Runs `command` beside `product`, on a copy of `source`: compilers litter around it."""
    directory = product.parent
    stamp = directory / "stamp"
    inputs = hashlib.sha256(repr((source.read_bytes(), command, version)).encode()).hexdigest()
    if not (product.exists() and stamp.exists() and stamp.read_text() == inputs):
        print(f"Building {source.name}", file=sys.stderr)
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        shutil.copy(source, directory)
        output_of(command, directory)
        stamp.write_text(inputs)
    return Built(product, version)


def ocaml_compiler() -> list[str]:
    """OCaml 5.3 where micromamba can supply it, since Debian's has the older collector."""
    if shutil.which("micromamba") is None:
        return ["ocamlopt"]
    prefix = OUTPUT / "ocaml"
    if not (prefix / "bin/ocamlopt").exists():
        print("Installing OCaml 5.3 from conda-forge", file=sys.stderr)
        output_of(["micromamba", "create", "-y", "-p", str(prefix), "-c", "conda-forge",
                   "ocaml=5.3"])
    return ["micromamba", "run", "-p", str(prefix), "ocamlopt"]


def ocaml(program: str = "workloads") -> Built:
    compiler = ocaml_compiler()
    command = [*compiler, "-unsafe", "-inline", "200", f"{program}.ml", "-o", program]
    return compile_if_stale(SOURCES / f"{program}.ml", command, version_of(*compiler, "-version"),
                            OUTPUT / f"ml-{program}" / program)


def ghc(program: str = "Workloads", debug: bool = False) -> Built:
    command = ["ghc", "-O2", "-rtsopts", *["-debug"] * debug, f"{program}.hs", "-o", program]
    return compile_if_stale(SOURCES / f"{program}.hs", command,
                            version_of("ghc", "--numeric-version"),
                            OUTPUT / f"hs-{program}{'-debug' * debug}" / program)


def java() -> Built:
    return compile_if_stale(SOURCES / "Workloads.java", ["javac", "Workloads.java"],
                            version_of("java", "--version"), OUTPUT / "java/Workloads.class")


def cmake_program(name: str) -> Path:
    path = CMAKE_OUTPUT / name
    if not os.access(path, os.X_OK):
        raise BenchError(f"{path} is not built; run ./dev bench")
    return path


def cmake_peer(name: str) -> Built:
    path = cmake_program(name)
    return Built(path, version_of(str(path), "--version"))
