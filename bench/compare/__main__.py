"""python3 -m bench.compare"""

import sys

from .cli import main
from .lineup import lineup
from .workloads import WORKLOADS

sys.exit(main(sys.argv[1:], WORKLOADS, lineup))
