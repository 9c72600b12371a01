"""Run the benchmarks, or those named, and print their tables as Markdown."""

import argparse
import importlib

NAMES = (
    "search",
    "maps",
    "playground",
    "upload",
    "k_curve",
    "tuning",
    "accuracy",
    "predicting",
    "similar",
    "live",
    "load",
    "lecture",
    "uploads_together",
    "fairness",
    "budget",
    "dragging",
    "startup",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=", ".join(NAMES))
for name in parser.parse_args().names or NAMES:
    if name not in NAMES:
        parser.error(f"no benchmark is called {name!r}")
    for table in importlib.import_module(f"benchmarks.{name}").run():
        print(table.markdown(), flush=True)
