"""The export formats, and which module writes each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module

from symufa._errors import ExportError

# format -> (the ending of its files, the module that writes it for claims, inverses and derivations)
FORMATS = {
    "latex": (".tex", "documents"),
    "latex-fragment": (".tex", "documents"),
    "markdown": (".md", "documents"),
    "python": (".py", "code"),
    "numpy": (".py", "code"),
    "mpmath": (".py", "code"),
    "c": (".c", "code"),
    "fortran": (".f90", "code"),
    "javascript": (".mjs", "code"),
    "rust": (".rs", "code"),
    "julia": (".jl", "code"),
    "coq": (".v", "coq"),
    "onnx": (".onnx", None),
    "csv": (".csv", None),
    "json": (".json", None),
}


@dataclass(frozen=True)
class Options:
    names: Mapping[str, str] = field(default_factory=dict)  # variable -> how to typeset it
    digits: int | None = None  # of worked values and tables; None is the format's own choice


def write(record: object, format: str, options: Options) -> str:
    """A Claim, an Inversion or a Solution in one of the text formats."""
    module = FORMATS[format][1]
    if module is None:
        owner = "networks from approximate" if format == "onnx" else "tables from reconstruct"
        raise ExportError(f"only {owner} export to {format}")
    return import_module(f"symufa._export.{module}").export(record, format, options)
