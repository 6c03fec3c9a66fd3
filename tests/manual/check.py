#!/usr/bin/python3
"""Checks the manual against the product: references.py and examples.py say how. Exits with 1 if they differ."""

import argparse
import sys
from pathlib import Path

from examples import failed_examples
from pages import manual_paths, read_page
from references import broken_references


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("pages", type=Path, nargs="*", help="the pages whose examples to run (default: all)")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    chosen = [path.resolve() for path in arguments.pages] or manual_paths()

    failed = False
    for path in dict.fromkeys(manual_paths() + chosen):
        page = read_page(path)
        problems = list(broken_references(page, build / "bin/gcnsim"))
        if path in chosen:
            problems += failed_examples(page, build)
        print("\n".join(problems) or f"ok: {path.name}{'' if path in chosen else ', references only'}", flush=True)
        failed |= bool(problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
