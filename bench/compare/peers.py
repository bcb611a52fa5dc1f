"""How each peer is run at a given setting. settings.py says which settings are tried."""

from collections.abc import Mapping
from dataclasses import replace

from . import build
from .contender import HEAP, Contender, Role
from .toolchains import JAVA
from .workloads import Suite, Workload

# The memory that Go's limit does not count. If a run goes over the budget all the same, rounds.py
# lowers the limit.
GO_OVERHEAD_MIB = 16

PROGRAMS = {Suite.REFERENCE: "workloads", Suite.LATENCY: "latency", Suite.HELD_OUT: "held_out"}


def class_name(suite: Suite) -> str:
    """Haskell and Java name their files in camel case."""
    return PROGRAMS[suite].title().replace("_", "")


def with_huge_pages(contender: Contender) -> Contender:
    """The library covers the peer's own calls to mmap, and the tunable covers malloc's."""
    return replace(contender, environment={
        **contender.environment, "LD_PRELOAD": str(build.cmake_program("peer-huge-pages.so")),
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"})


def ocaml(suite: Suite, setting: str = "") -> Contender:
    built = build.ocaml(PROGRAMS[suite])
    # OCaml 4 recurses on the system stack. This gives it the 1 GiB that OCaml 5 allows itself.
    system_stack = ("prlimit", f"--stack={1 << 30}:") if built.major_version < 5 else ()
    return with_huge_pages(Contender(
        f"OCaml {built.version}", Role.PEER, (*system_stack, str(built.path)),
        {"OCAMLRUNPARAM": setting}, setting=setting))


def ghc(suite: Suite, setting: str = "", built_with: tuple[str, ...] = ()) -> Contender:
    built = build.ghc(class_name(suite), *built_with)
    return with_huge_pages(Contender(
        f"GHC {built.version}", Role.PEER, (str(built.path), "+RTS", *setting.split(), "-RTS"),
        setting=setting))


def java(suite: Suite, setting: str, heap_mib: int, *flags: str) -> Contender:
    """`setting` is a collector, such as G1, followed by any -XX options without their prefix."""
    built = build.java(class_name(suite))
    collector, *options = setting.split()
    options += [f"+Use{collector.removesuffix('GC')}GC", "+UseTransparentHugePages"]
    if built.major_version >= 25:
        options.append("+UseCompactObjectHeaders")
    # The JVM would log its warnings to standard output, where the checksum must come first.
    return Contender(f"Java {built.version}", Role.PEER,
                     (JAVA.runtime(), *(f"-XX:{option}" for option in options), f"-Xms{HEAP}m",
                      f"-Xmx{HEAP}m", "-Xlog:disable", *flags, "-cp", str(built.path.parent),
                      built.path.stem), first_heap_mib=lambda _: heap_mib, setting=setting)


def go(setting: str) -> Contender:
    """`setting` assigns GOGC. The memory limit keeps any value of it within the budget."""
    built = build.go(PROGRAMS[Suite.LATENCY])
    variable, _, value = setting.partition("=")
    return Contender(f"Go {built.version}", Role.PEER, (str(built.path),),
                     {variable: value, "GOMEMLIMIT": f"{HEAP}MiB"},
                     lambda workload: workload.budget_mib - GO_OVERHEAD_MIB, setting=setting)


def boehm_heap_mib(workload: Workload) -> int:
    # Nothing survives in `lists`, so a heap that stays in cache beats one that fills the budget.
    # Elsewhere, block headers and mark bytes take the last tenth.
    return 4 if workload.name == "lists" else workload.budget_mib * 9 // 10 - 2


def boehm(environment: Mapping[str, str] | None = None) -> Contender:
    built = build.cmake_peer("peer-boehm")
    # Unmapping free blocks would split the huge pages.
    settings = {"GC_INITIAL_HEAP_SIZE": f"{HEAP}M", "GC_UNMAP_THRESHOLD": "0"}
    return with_huge_pages(Contender(f"Boehm {built.version}", Role.PEER, (str(built.path),),
                                     {**settings, **(environment or {})}, boehm_heap_mib))


def mimalloc() -> Contender:
    built = build.cmake_peer("peer-mimalloc")
    return with_huge_pages(
        Contender(f"mimalloc {built.version}", Role.BASELINE, (str(built.path),)))
