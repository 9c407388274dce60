"""Print the table of benchmarks as Markdown. Run it while nothing else is running."""

import argparse
import os
import platform
from importlib import import_module
from importlib.metadata import version

from benchmarks.harness import HEADER

GROUPS = [
    *("linear", "wide", "streaming", "nmf", "lle"),
    *("explorers", "lectures", "commands", "grading", "site"),
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}")
    groups = parser.parse_args().groups or GROUPS
    if unknown := [group for group in groups if group not in GROUPS]:
        parser.error(f"GROUP must be one of {', '.join(GROUPS)}, got {unknown[0]!r}")

    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn"))
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, {versions}")
    for group in groups:
        print(f"\n### {group.capitalize()}\n\n{HEADER}", flush=True)
        for row in import_module(f"benchmarks.{group}").run_benchmarks():
            print(row.format_markdown(), flush=True)


if __name__ == "__main__":
    main()
