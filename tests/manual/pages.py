"""The manual's pages, as blocks of code and the prose around them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    text: str


@dataclass(frozen=True)
class Page:
    path: Path
    blocks: list[Block]
    prose: str  # with blank lines in place of the blocks

    def place(self, line: int) -> str:
        return f"{self.path}:{line}"

    def place_in_prose(self, match: re.Match[str]) -> str:
        return self.place(self.prose.count("\n", 0, match.start()) + 1)


def read_page(path: Path) -> Page:
    text = path.read_text(encoding="utf-8")
    blocks = [Block(text.count("\n", 0, fence.start()) + 1, fence[2], fence[3]) for fence in FENCE.finditer(text)]
    return Page(path, blocks, FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), text))


def manual_paths() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
