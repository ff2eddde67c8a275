"""``python -m benchmarks [NAME ...]`` prints the rows of each ``bench_NAME.py`` as Markdown.

A module's ``rows()`` yields races, and plain sentences for what has no peer.
"""

import importlib
import os
import sys
from pathlib import Path

from benchmarks.harness import HEADER, Row

# Before NumPy loads: these two pin OpenBLAS to an old kernel, for our side only.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)
os.environ["TQDM_DISABLE"] = "1"

if __name__ == "__main__":
    found = sorted(path.stem[6:] for path in Path(__file__).parent.glob("bench_*.py"))
    for name in sys.argv[1:] or found:
        print(f"\n## {name}\n")
        in_table = False
        for row in importlib.import_module(f"benchmarks.bench_{name}").rows():
            if isinstance(row, Row) != in_table:
                in_table = not in_table
                print(f"\n{HEADER}" if in_table else "")
            print(row if in_table else f"- {row}", flush=True)
