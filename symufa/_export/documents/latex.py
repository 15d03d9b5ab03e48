"""A document as LaTeX: ASCII only, for pdflatex with amsmath and amssymb."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from symufa._errors import ExportError
from symufa._export.documents.measure import size
from symufa._export.documents.model import (
    Block,
    Display,
    Heading,
    Inline,
    Math,
    Paragraph,
    Strong,
    Table,
)
from symufa._export.documents.spelling import LETTERS, printable

_PREAMBLE = "\\documentclass[11pt]{article}\n\\usepackage{amsmath,amssymb}\n\\begin{document}\n"
# The group keeps these settings from the paper that inputs the fragment. With that much emergency
# stretch, TeX sets a loose line rather than let a formula stick out.
_OPENING = (
    "% Written by symufa. It needs the packages amsmath and amssymb.\n"
    "\\begingroup\n"
    "\\setlength{\\parindent}{0pt}\\setlength{\\parskip}{0.5\\baselineskip plus 2pt}\n"
    "\\setlength{\\emergencystretch}{0.5\\linewidth}\\allowdisplaybreaks\n"
)
_ROWS_AT_ONCE = 25  # A tabular can't break across pages, and TeX holds a whole align in memory.
_ESCAPES = {char: "\\" + char for char in "#%&{}"} | {
    "\\": r"\ensuremath{\backslash}", "_": r"\_", "$": r"\$", "^": r"\^{}", "~": r"\~{}",
    "<": r"\ensuremath{<}", ">": r"\ensuremath{>}", "|": r"\ensuremath{|}", '"': "''",
    "`": r"\`{}", "[": "{[}", "]": "{]}", "*": r"\ensuremath{*}",
}  # fmt: skip
_ACCENTS = {
    unicodedata.lookup(f"COMBINING {name}"): command
    for name, command in {
        "GRAVE ACCENT": "`", "ACUTE ACCENT": "'", "CIRCUMFLEX ACCENT": "^", "TILDE": "~",
        "MACRON": "=", "BREVE": "u", "DOT ABOVE": ".", "DIAERESIS": '"', "RING ABOVE": "r",
        "DOUBLE ACUTE ACCENT": "H", "CARON": "v", "DOT BELOW": "d", "CEDILLA": "c",
    }.items()
}  # fmt: skip
_TEXT = {
    "ß": r"\ss", "æ": r"\ae", "Æ": r"\AE", "œ": r"\oe", "Œ": r"\OE", "ø": r"\o", "Ø": r"\O",
    "ł": r"\l", "Ł": r"\L", "ı": r"\i", "§": r"\S", "…": r"\dots", "–": "--", "—": "---",
    "‘": "`", "’": "'", "“": "``", "”": "''", "£": r"\pounds",
}  # fmt: skip
_MATH = LETTERS | {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∈": r"\in", "∉": r"\notin",
    "⊆": r"\subseteq", "⊂": r"\subset", "∞": r"\infty", "−": "-", "±": r"\pm", "×": r"\times",
    "·": r"\cdot", "⋅": r"\cdot", "÷": r"\div", "→": r"\to", "↦": r"\mapsto", "⇒": r"\Rightarrow",
    "√": r"\surd", "∛": r"\sqrt[3]{}", "∂": r"\partial", "∑": r"\sum", "∘": r"\circ", "′": "{}'",
    "″": "{}''", "°": r"{}^\circ", "ℝ": r"\mathbb{R}", "∪": r"\cup", "∩": r"\cap", "⁄": "/",
}  # fmt: skip
_SCRIPTS = re.compile("([⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿᵐ]+)|([₀-₉₋ᵢⱼₖ]+)|[^\0-\x7f]")


def _character(char: str) -> str:
    if char.isascii():
        return _ESCAPES.get(char, char)
    if char in _TEXT or char in _MATH:
        return f"{{{_TEXT[char]}}}" if char in _TEXT else rf"\ensuremath{{{_MATH[char]}}}"
    apart = unicodedata.normalize("NFD", char)
    if apart[0].isascii() and apart[1:] in _ACCENTS:
        return rf"\{_ACCENTS[apart[1:]]}{{{apart[0]}}}"
    plain = unicodedata.normalize("NFKC", char)
    if plain != char:
        return "".join(map(_character, plain))
    raise ExportError(
        f"pdflatex has no letter for {char!r} (U+{ord(char):04X}); if it is in a name, give that "
        'name a symbol with names={"name": "Q"}, or else export to markdown'
    )


def _in_ascii(match: re.Match[str]) -> str:
    if match.lastindex is None:
        return _character(match[0])
    script = unicodedata.normalize("NFKC", match[0]).replace("−", "-")
    return rf"\ensuremath{{{{}}{'^_'[match.lastindex - 1]}{{{script}}}}}"


def _text(text: str) -> str:
    def word(match: re.Match[str]) -> str:
        """A long word may break anywhere, since TeX may not know how to hyphenate it."""
        glue = r"\allowbreak{}" if len(match[0]) > 24 else ""
        parts = (match[0][k : k + 8] for k in range(0, len(match[0]), 8))
        return glue.join("".join(_ESCAPES.get(char, char) for char in part) for part in parts)

    return re.sub(r"-(?=-)", "-{}", re.sub(r"\S+", word, printable(text)))


def _inline(parts: Iterable[Inline]) -> str:
    def one(part: Inline) -> str:
        if isinstance(part, Math):
            return f"${part.tex}$"
        return rf"\textbf{{{_text(part.text)}}}" if isinstance(part, Strong) else _text(part)

    return "".join(map(one, parts))


def _display(rows: Sequence[tuple[str, str]]) -> str:
    if len(rows) == 1 and "&&" not in rows[0][1]:
        return "\n\\[\n  " + " ".join(rows[0]).strip() + "\n\\]\n"
    lines = [f"  {left} &{right}" if left else f"  &{right}" for left, right in rows]
    # Fractions in neighbouring rows would all but touch.
    spaced = sum("frac" in line for line in lines) > 1
    on_one_page = sum(max(size(cell).height for cell in row) for row in rows) < 12
    gap = f" \\\\{'*' * on_one_page}{'[0.5ex]' * spaced}\n"
    return "\n" + "".join(
        "\\begin{align*}\n" + gap.join(lines[k : k + 4 * _ROWS_AT_ONCE]) + "\n\\end{align*}\n"
        for k in range(0, len(lines), 4 * _ROWS_AT_ONCE)
    )


def _paragraph(paragraph: Paragraph) -> str:
    text = ""
    for part in paragraph.parts:
        text = (
            text.rstrip() + _display(part.rows)
            if isinstance(part, Display)
            else text + _inline([part])
        )
    return text.strip()


def _table(table: Table) -> str:
    columns = "".join(c if isinstance(c, str) else f"p{{{c:.1f}em}}" for c in table.columns)
    header, *lines = (
        " & ".join(map(_inline, row)) + " \\\\\n" for row in (table.header, *table.rows)
    )
    tall = any(r"\dfrac" in line or r"\begin" in line for line in lines)
    if tall:
        lines = [rf"\noalign{{\smallskip}}{line}\noalign{{\smallskip}}" + "\n" for line in lines]
    wraps = not all(isinstance(column, str) for column in table.columns)
    step = 5 if wraps else 12 if tall else _ROWS_AT_ONCE
    return "\n".join(
        f"\\begin{{center}}\\renewcommand{{\\arraystretch}}{{1.2}}\n"
        f"\\begin{{tabular}}{{{columns}}}\n\\hline\n{header}\\hline\n"
        f"{''.join(lines[k : k + step])}\\hline\n\\end{{tabular}}\n\\end{{center}}"
        for k in range(0, len(lines) or 1, step)
    )


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return rf"\{'sub' * block.level}section*{{{_text(block.text)}}}"
    return _table(block) if isinstance(block, Table) else _paragraph(block)


def latex(blocks: Iterable[Block], whole: bool) -> str:
    """A whole document, or the body alone. ExportError names a letter that pdflatex lacks."""
    body = _SCRIPTS.sub(_in_ascii, "\n\n".join(map(_block, blocks)))
    body = f"{_OPENING}\n{body}\n\n\\endgroup\n"
    return f"{_PREAMBLE}{body}\\end{{document}}\n" if whole else body
