"""The samples and their weights as CSV."""

import csv
import io

from symufa._export.formats import Options
from symufa._export.tables.cells import require_room, sample_text, weight
from symufa._network.tables.reasons import label
from symufa._network.tables.record import Kind
from symufa._network.tables.weights import Weights

_DIGITS = 17


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" + cell if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell


def _header(weights: Weights, noted: bool) -> list[str]:
    outputs = weights.samples.outputs
    names = [*weights.samples.inputs, *outputs]
    thetas = [f"theta_{name}" for name in outputs] if len(outputs) > 1 else ["theta"]
    for name in thetas + ["not proved"] * noted:
        while name in names:
            name += "_"
        names.append(name)
    return list(map(_as_text, names))


def export(weights: Weights, format: str, options: Options) -> str:
    """One row per sample. Where something is not proved, a last column says what."""
    samples, network, digits = weights.samples, weights.network, options.digits or _DIGITS
    require_room(weights, len(samples), digits)
    notes: dict[int, dict[str, None]] = {}
    for flaw in network.flaws:
        if flaw.kind is Kind.clash:
            words = label(network, flaw)
            for i in (*flaw.rows, *flaw.earlier):
                notes.setdefault(i, {})[words] = None
    rows, outputs = [], range(len(samples.outputs))
    for i in range(len(samples)):
        known = (*samples.point(i).values(), *(samples.output(i, j) for j in outputs))
        row = [sample_text(constant, digits) for constant in known]
        for j in outputs:
            if isinstance(found := weight(weights, i, j, digits), str):
                notes.setdefault(i, {})[found] = None
            row.append("" if isinstance(found, str) else found.text(digits))
        rows.append(row)
    for i, row in enumerate(rows if notes else ()):
        row.append(_as_text("; ".join(notes.get(i, ()))))
    text = io.StringIO()
    header = _header(weights, bool(notes))
    # A spreadsheet that cuts rows at semicolons or tabs must not find a formula after one.
    cut = any(mark in name for name in header for mark in ";\t\r")
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL if cut else 0).writerow(header)
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
