"""Who competes, and at which settings. docs/benchmarks.md lists them."""

from . import build
from .contender import HEAP, Contender, Role
from .workloads import Workload


def java_heap_mib(workload: Workload) -> int:
    return workload.budget_mib - 48


def boehm_heap_mib(workload: Workload) -> int:
    # Block headers and mark bytes take the last tenth. Where nothing survives, a heap that stays
    # in cache is faster than one that fills the budget.
    return workload.budget_mib * 9 // 10 - 2 if workload.collector_bound else 4


LAZY = frozenset({"sieve"})


def thunkery(program: str = "thunkery-bench") -> Contender:
    return Contender("Thunkery", Role.OURS, (str(build.cmake_program(program)),))


def boehm() -> Contender:
    peer = build.cmake_peer("peer-boehm")
    return Contender(f"Boehm {peer.version}", Role.PEER, (str(peer.path),),
                     {"GC_INITIAL_HEAP_SIZE": f"{HEAP}M"}, boehm_heap_mib, lacks=LAZY)


def lineup() -> list[Contender]:
    """Builds whatever is stale."""
    mimalloc = build.cmake_peer("peer-mimalloc")
    ocaml, ghc, java = build.ocaml(), build.ghc(), build.java()
    # OCaml 4 recurses on the system stack. This gives it the 1 GiB that OCaml 5 allows itself.
    system_stack = ("prlimit", f"--stack={1 << 30}:") if ocaml.version.startswith("4.") else ()
    run_ocaml = (*system_stack, str(ocaml.path))
    run_java = ("java", "-XX:+UseParallelGC", "-XX:+UseTransparentHugePages",
                f"-Xms{HEAP}m", f"-Xmx{HEAP}m", "-cp", str(java.path.parent), "Workloads")
    return [
        thunkery(),
        Contender(f"OCaml {ocaml.version}", Role.PEER, run_ocaml, headline=True),
        Contender(f"OCaml {ocaml.version} s=4M", Role.PEER, run_ocaml, {"OCAMLRUNPARAM": "s=4M"}),
        Contender(f"GHC {ghc.version}", Role.PEER, (str(ghc.path),), headline=True),
        Contender(f"GHC {ghc.version} -A32m", Role.PEER, (str(ghc.path), "+RTS", "-A32m", "-RTS")),
        Contender(f"Java {java.version} Parallel", Role.PEER, run_java,
                  first_heap_mib=java_heap_mib),
        boehm(),
        Contender(f"mimalloc {mimalloc.version}", Role.BASELINE, (str(mimalloc.path),),
                  lacks=LAZY),
    ]
