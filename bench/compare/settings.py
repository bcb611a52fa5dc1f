"""The settings at which each peer is tried on each workload.

The lists are short so that a whole run is, and they favour the roomiest settings that keep the
budget. Adding a setting can only help the peer, since the report takes its best.
"""

from collections.abc import Mapping
from dataclasses import dataclass

PARALLEL = "Parallel"
HALF_YOUNG = "Parallel NewRatio=1"
G1 = "G1"


@dataclass(frozen=True)
class Settings:
    ocaml: tuple[str, ...]  # Values of OCAMLRUNPARAM.
    ghc: tuple[str, ...]  # Options of the runtime system.
    # The first heap to try, in MiB, for each of Java's settings. The parallel collector may leave
    # part of its heap untouched, so a heap can be larger than the budget.
    java: Mapping[str, int]
    zgc_heap_mib: int = 0  # Only the latency workloads run on ZGC.


SETTINGS = {
    "lists": Settings(("", "s=32k", "s=1M"), ("", "-A4m"), {HALF_YOUNG: 20, G1: 16}),
    "sieve": Settings(("", "s=1M,o=400"), ("", "-A4m", "-A32m"), {HALF_YOUNG: 20, G1: 16}),
    "trees": Settings(("s=4M,o=200", "s=8M,o=160"), ("-A84m", "-A160m", "-H268m"),
                      {HALF_YOUNG: 480, PARALLEL: 288, G1: 288}),
    "map": Settings(("s=1M,o=300", "s=4M,o=300"), ("-A56m", "-H200m"),
                    {HALF_YOUNG: 176, PARALLEL: 174, G1: 170}),
    "table": Settings(("s=1M,o=150", "s=4M,o=120"), ("-A92m", "-A112m"),
                      {HALF_YOUNG: 320, PARALLEL: 320, G1: 308}),
    "queue": Settings(("s=1M,o=150", "s=4M,o=120"), ("-A32m -F3", "-A112m"),
                      {HALF_YOUNG: 208, PARALLEL: 208, G1: 198}),
    "deep": Settings(("s=4M,o=120",), ("-A32m -F3", "-A84m"), {HALF_YOUNG: 180, G1: 160}),
    "window": Settings(("s=1M,o=110", "s=1M,o=120"), ("-A32m -F1.5",),
                       {HALF_YOUNG: 816, PARALLEL: 880, G1: 792}, zgc_heap_mib=720),
    "cache": Settings(("s=1M,o=130",), ("-H660m",), {PARALLEL: 752, G1: 730}, zgc_heap_mib=540),
    "derive": Settings(("s=256k,o=400", "s=1M,o=400"), ("-A4m -F3", "-A32m -F3"),
                       {HALF_YOUNG: 140, G1: 122}),
    "graph": Settings(("s=1M,o=400", "s=4M,o=400"), ("-A56m", "-H96m"), {HALF_YOUNG: 64, G1: 60}),
    "series": Settings(("s=1M,o=200", "s=4M,o=200"), ("-A32m -F3", "-A56m -F3"),
                       {HALF_YOUNG: 76, PARALLEL: 76, G1: 74}),
    "align": Settings(("s=4M,o=120",), ("-A48m", "-A96m"), {HALF_YOUNG: 140, G1: 136}),
}
