"""Finds each peer's compiler: conda-forge's where micromamba exists, and otherwise the system's."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .commands import output_of

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENTS = ROOT / "build/toolchains"


@dataclass(frozen=True)
class Toolchain:
    name: str
    package: str

    def environment(self) -> Path | None:
        """Installs the package on first use. Returns None if the system's tools must serve."""
        if shutil.which("micromamba") is None:
            return None
        prefix = (ENVIRONMENTS / self.name).resolve()
        if not (prefix / "bin" / self.name).exists():
            print(f"Installing {self.package} from conda-forge", file=sys.stderr)
            output_of(["micromamba", "create", "-y", "-p", str(prefix), "--override-channels",
                       "-c", "conda-forge", self.package])
        return prefix

    def compiler(self, name: str) -> list[str]:
        """Returns a command that activates the environment, where a compiler finds its linker."""
        prefix = self.environment()
        return ["micromamba", "run", "-p", str(prefix), name] if prefix else [name]

    def runtime(self) -> str:
        """Returns the program itself, since activating an environment must not be timed."""
        prefix = self.environment()
        return str(prefix / "bin" / self.name) if prefix else self.name


OCAML = Toolchain("ocaml", "ocaml=5.3")
JAVA = Toolchain("java", "openjdk=25")
GO = Toolchain("go", "go-nocgo=1.26")
