"""The fenced blocks of the README and the docs. docs/development.md says what each fence means."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_PARTS = re.compile(
    r'^#+ (?P<heading>.*)|^```(?P<language>\w*)(?: title="(?P<file>.+)")?\n(?P<text>(?s:.*?))^```',
    re.M,
)


@dataclass
class Block:
    section: str
    language: str
    file: str | None
    text: str

    @property
    def commands(self):
        lines = self.text.replace("\\\n", " ").splitlines()
        return [line for line in lines if line.strip() and not line.startswith("#")]


def blocks(page, *languages):
    section, found = "", []
    for part in _PARTS.finditer((ROOT / page).read_text("utf-8")):
        if part["heading"]:
            section = part["heading"]
        elif not languages or part["language"] in languages:
            found.append(Block(section, part["language"], part["file"], part["text"]))
    return found
