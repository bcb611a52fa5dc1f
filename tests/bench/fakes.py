"""Small stand-ins for the contenders and workloads."""

import sys
from dataclasses import replace

from bench.compare.contender import HEAP, Contender, Role
from bench.compare.workloads import Workload

WORKLOAD = Workload("small", size=7, checksum=42, budget_mib=64)


def shell(script: str, name: str = "Peer", role: Role = Role.PEER) -> Contender:
    """The script gets NAME and SIZE as $1 and $2."""
    return Contender(name, role, ("sh", "-c", script, "fake"))


def ours(script: str = "echo 42") -> Contender:
    return shell(script, "Thunkery", Role.OURS)


def hog(mib: str) -> Contender:
    """Touches as many MiB as the Python expression says."""
    program = f"block = b'x' * (({mib}) << 20); print(42)"
    return Contender("Hog", Role.PEER, (sys.executable, "-S", "-c", program))


def sized_hog(first_heap_mib: int, mib: str = HEAP) -> Contender:
    return replace(hog(mib), first_heap_mib=lambda _: first_heap_mib)
