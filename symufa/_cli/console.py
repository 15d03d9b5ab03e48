"""Text on a terminal, a pipe or a console that is not UTF-8, and progress on long runs."""

import codecs
import io
import os
import re
import sys
import threading
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TextIO

from symufa._cli import status

_SIGNS = {
    "⁻": "^-", "¹": "1", "²": "^2", "³": "^3", "′": "'", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~",
    "∈": "in", "∉": "not in", "⊆": "within", "∞": "oo", "−": "-", "–": "-", "·": "*", "×": "x",
    "…": "...", "→": "->", "±": "+-", "§": "section ", "Σ": "sum", "√": "sqrt",
}  # fmt: skip
_CONTROLS = re.compile("[\0-\t\v-\x1f\x7f-\x9f]")
_QUIET_SECONDS = 1.0


def _spelled(character: str) -> str:
    kind, _, letter = unicodedata.name(character, "").partition(" LETTER ")
    if kind.startswith("GREEK") and character not in _SIGNS:
        return letter.title() if character.isupper() else letter.lower()
    return _SIGNS.get(character) or character.encode("ascii", "backslashreplace").decode()


def _spell_out(error: Any) -> tuple[str, int]:
    stop = error.end + error.object.startswith("⁻¹", error.end - 1)  # Latin-1 has ¹ but not ⁻.
    return "".join(map(_spelled, error.object[error.start : stop])), stop


codecs.register_error("symufa", _spell_out)


def prepare_streams() -> None:
    """Make both streams spell out what their encoding lacks: Theta for Θ, <= for ≤."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="symufa")


def printable(text: str, stream: TextIO) -> str:
    """`text` as the stream will show it, so that it can be measured, and with no control codes."""
    encoding = stream.encoding or "utf-8"
    return _CONTROLS.sub(" ", text).encode(encoding, "symufa").decode(encoding)


def complain(message: str) -> None:
    print(printable(f"error: {message}", sys.stderr), file=sys.stderr)


def pipe_closed() -> NoReturn:
    """Leave quietly: the reader, such as `head`, has seen enough."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status.PIPE_CLOSED)


class Progress:
    """What a long run is doing. Set `words` to change the line."""

    def __init__(self, words: str) -> None:
        self.words = words


@contextmanager
def working(words: str) -> Iterator[Progress]:
    """Show `words` and the time on a terminal's standard error, once a second has passed."""
    progress, done, start = Progress(words), threading.Event(), time.monotonic()

    def tick() -> None:
        line = ""
        while not done.wait(0.25 if line else _QUIET_SECONDS):
            text = f"{progress.words} ({time.monotonic() - start:.0f} s; Ctrl-C stops)"
            line = printable(text, sys.stderr).ljust(len(line))
            line = line[: (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1]
            print("\r" + line, end="", file=sys.stderr, flush=True)
        if line:
            print("\r" + " " * len(line), end="\r", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=tick, daemon=True)
    if sys.stderr.isatty():
        ticker.start()
    try:
        yield progress
    finally:
        done.set()
        if ticker.is_alive():
            ticker.join()
