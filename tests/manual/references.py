"""Checks that what a page names exists: links, anchors, options, variables, files and commands of tools/dev."""

import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pages import ROOT, Page, read_page

OPTION = re.compile(r"(?<![\w=-])--[a-z][a-z0-9-]*")
SOURCE_FOLDERS = ("cmake", "examples", "frontend", "isa", "sim", "tests", "tools", "workloads")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@cache
def options_by_command(gcnsim: Path) -> dict[str, set[str]]:
    commands = re.findall(r"^  (?!gcnsim)([a-z-]+) ", output_of(gcnsim, "--help"), re.MULTILINE)
    return {name: set(OPTION.findall(output_of(gcnsim, name, "--help").partition("Options:")[2])) for name in commands}


@cache
def scripts() -> str:
    paths = [ROOT / "tools/dev", *ROOT.glob("tools/**/*.py"), *ROOT.glob("tests/**/*.py"), *ROOT.glob("tests/**/*.sh")]
    return "".join(path.read_text(encoding="utf-8") for path in paths)


@cache
def variables() -> set[str]:
    places = [ROOT / name for name in (*SOURCE_FOLDERS, "CMakeLists.txt")]
    return set(output_of("grep", "-rhoI", r"GCNSIM_[A-Z_]*", *places).split())


@cache
def dev_commands() -> set[str]:
    return set(re.findall(r"^  ([a-z-]+)", output_of(ROOT / "tools/dev"), re.MULTILINE))


@cache
def anchors(path: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", read_page(path).prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Page) -> Iterator[str]:
    for link in re.finditer(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.prose):
        target = page.path.parent / link[1] if link[1] else page.path
        if not target.exists() or (link[2] and link[2] not in anchors(target)):
            yield f"{page.place_in_prose(link)}: the link {link[0][1:]} leads nowhere"


def unknown_options(code: str, gcnsim: Path) -> set[str]:
    known = options_by_command(gcnsim)
    first = code.removeprefix("gcnsim ").split()[0]
    named = set(OPTION.findall(code.partition(" -- ")[0].partition("='")[0])) - {"--version"}
    if first in known:
        return named - known[first]
    if not first.startswith("--"):
        return set()  # another program's
    return {option for option in named.difference(*known.values()) if f'"{option}"' not in scripts()}


def unknown_names(code: str, gcnsim: Path) -> set[str]:
    unknown = unknown_options(code, gcnsim)
    unknown |= set(re.findall(r"GCNSIM_[A-Z_]*", code)) - variables()
    unknown |= set(re.findall(r"tools/dev ([a-z][a-z-]*)", code)) - dev_commands()
    if "/" in code and code.split("/")[0] in SOURCE_FOLDERS and not any(ROOT.glob(code.split()[0].rstrip("/") + "*")):
        unknown.add(code)
    return unknown


def broken_references(page: Page, gcnsim: Path) -> Iterator[str]:
    yield from broken_links(page)
    pieces = [(page.place_in_prose(span), span[1]) for span in re.finditer(r"`([^`]+)`", page.prose)]
    for block in page.blocks:
        pieces += [(page.place(block.line), line) for line in block.text.splitlines() if "tools/dev " in line]
    for place, code in pieces:
        for name in sorted(unknown_names(code, gcnsim) if code.strip() else ()):
            yield f"{place}: there is no {name}"
    for indented in re.finditer(r"(?<=\n\n)    +\S", page.prose):
        yield f"{page.place_in_prose(indented)}: code must be fenced, so that it is checked"
