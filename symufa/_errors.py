"""The errors that reach users."""


class Error(Exception):
    """The base of every error that symufa raises."""

    __module__ = "symufa"


class InputError(Error, ValueError):
    """A formula, interval, file or argument that can't be read. The message points at the place."""

    __module__ = "symufa"


class DomainError(Error):
    """There is provably no value at this point, or the point is outside the problem's box."""

    __module__ = "symufa"


class UndecidedError(Error):
    """A value could be neither certified nor shown not to exist."""

    __module__ = "symufa"


class ExportError(Error):
    """The target format can't express this result. The message names what it lacks."""

    __module__ = "symufa"


class CertificateError(Error):
    """A saved result is damaged, is from a newer format, or does not prove what it states."""

    __module__ = "symufa"


def point_at(problem: str, text: str, position: int, width: int = 1) -> InputError:
    """An InputError that quotes `text` around `position` and underlines the place.

    >>> print(point_at("unknown name 'z'", "1 + z", 4))
    unknown name 'z'
        1 + z
            ^
    """
    start, stop = max(0, position - 36), position + 36
    lead = "..." if start else ""
    quoted = "".join(c if c.isprintable() else " " for c in text[start:stop])
    tail = "..." if stop < len(text) else ""
    marks = " " * (len(lead) + position - start) + "^" * max(1, min(width, 36))
    return InputError(f"{problem}\n    {lead}{quoted}{tail}\n    {marks}")
