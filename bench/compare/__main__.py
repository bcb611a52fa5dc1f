"""python3 -m bench.compare"""

import sys

from . import cli, duels, limits
from .build import ROOT
from .lineup import lineup
from .workloads import HELD_OUT, WORKLOADS

REPORTS = ROOT / "build/bench"

match sys.argv[1:]:
    case ["duel", *arguments]:
        sys.exit(duels.main(arguments))
    case ["limits", *arguments]:
        sys.exit(limits.main(arguments))
    case ["report", *arguments]:
        sys.exit(cli.report_again(arguments, REPORTS))
    case arguments:
        sys.exit(cli.main(arguments, WORKLOADS + HELD_OUT, lineup, REPORTS))
