"""Draw blocks as Markdown, for a pull request. Users' text stays text."""

import re
from collections.abc import Sequence

from fourfold.report.blocks import Block, Grid, Notices, SideBySide, Words
from fourfold.wording import harmless

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)](?= )")
# Escaping does not stop a host from turning these into mentions and links; a word joiner does.
_LINKING = re.compile(r"@|#(?=\d)|:(?=//)|(?<=www)\.")


def as_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_drawn, blocks)) + "\n"


def _text(words: str | Words) -> str:
    text = harmless(words if isinstance(words, str) else words.text).strip()
    text = _LINKING.sub("\\g<0>\u2060", _MARKUP.sub(r"\\\g<0>", text))
    is_bold = isinstance(words, Words) and words.tone in ("strong", "bad") and text
    return f"**{text}**" if is_bold else text


def _drawn(block: Block) -> str:
    match block:
        case Words():
            return _text(block)
        case Notices():
            return "\n".join(f"- {_text(tag)} {_text(line)}" for tag, line in block.lines)
        case SideBySide():
            return "\n\n".join([_text(Words(block.title, "strong")), *map(_drawn, block.grids)])
        case Grid():
            rule = [":--" if side == "l" else "--:" for side in block.sides]
            lines = [list(map(_text, block.header)), rule, *([*map(_text, r)] for r in block.rows)]
            table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
            parts = _text(Words(block.title, "strong")), table, _text(block.caption)
            return "\n\n".join(part for part in parts if part)
