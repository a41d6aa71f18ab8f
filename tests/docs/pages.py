"""The manual's pages, and the code blocks in them."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
PLUGIN_GUIDE = ROOT / "docs" / "plugins.md"


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def file(self):
        """The file that a first line such as `# pyproject.toml` names."""
        named = re.match(r"# ([\w./-]+\.(?:py|toml))\n", self.text)
        return named and named[1]

    @property
    def is_config(self):
        """Every TOML block is, unless it names some other file than a config.toml."""
        return self.language == "toml" and (self.file or "config.toml").endswith("config.toml")


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    fences = [token for token in tokens(page) if token.type == "fence"]
    return [Block(page, fence.map[0] + 1, fence.info.strip(), fence.content) for fence in fences]
