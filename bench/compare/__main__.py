"""./dev bench, with its `limits` and `report`."""

import sys

from . import cli, limits
from .lineup import lineup
from .toolchains import ROOT
from .workloads import HELD_OUT, WORKLOADS

REPORTS = ROOT / "build/bench"

match sys.argv[1:]:
    case ["limits", *arguments]:
        sys.exit(limits.main(arguments))
    case ["report", *arguments]:
        sys.exit(cli.report_again(arguments, REPORTS))
    case arguments:
        sys.exit(cli.main(arguments, WORKLOADS + HELD_OUT, lineup, REPORTS))
