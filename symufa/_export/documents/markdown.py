"""A document as Markdown, with mathematics between dollar signs."""

import re
from collections.abc import Iterable

from symufa._export.documents.model import Block, Display, Heading, Inline, Math, Strong, Table
from symufa._export.documents.spelling import printable


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$#&~]", r"\\\g<0>", printable(text))


def _part(part: Inline | Display) -> str:
    if isinstance(part, Display):
        lines = " \\\\\n".join(f"{left} &{right}".strip() for left, right in part.rows)
        tex = f"\\begin{{aligned}}\n{lines}\n\\end{{aligned}}"
        if len(part.rows) == 1 and "&&" not in lines:
            tex = " ".join(part.rows[0]).strip()
        return f"\n\n$$\n{tex}\n$$\n\n"
    if isinstance(part, Math):
        return f"${part.tex.strip()}$"
    return f"**{_text(part.text)}**" if isinstance(part, Strong) else _text(part)


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * (block.level + 1)} {_text(block.text)}"
    if isinstance(block, Table):
        header, *rows = (
            ["".join(map(_part, cell)) for cell in row] for row in (block.header, *block.rows)
        )
        rule = ["--:" if column == "r" else ":--" for column in block.columns]
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return re.sub(r" *\n\n\s*", "\n\n", "".join(map(_part, block.parts))).strip()


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"
