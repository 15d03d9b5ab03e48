"""What a document is made of. Each `str` is plain text, and all mathematics already fits a line."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Math:
    tex: str


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Display:
    """Lines of mathematics, each cut at the edge that they are aligned on."""

    rows: tuple[tuple[str, str], ...]


Inline: TypeAlias = str | Math | Strong
Cell: TypeAlias = tuple[Inline, ...]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int  # 1 for the title, 2 for a section


@dataclass(frozen=True)
class Paragraph:
    parts: tuple[Inline | Display, ...]


@dataclass(frozen=True)
class Table:
    header: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]
    columns: tuple[str | float, ...]  # "l", "r", or the width in ems at which text wraps


Block: TypeAlias = Heading | Paragraph | Table
