"""Writing a file so that it is never left half written."""

import os
import shutil
from pathlib import Path

from symufa._errors import InputError


def write_file(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, or leave it as it was. Text is written as UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    target = path.resolve()  # A link stays a link.
    draft = target.with_name(f".symufa-{os.urandom(6).hex()}")
    try:
        if path.exists() and not path.is_file():  # A device or a pipe can't be replaced.
            path.write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"can't write to {path}: {error.strerror}") from None
