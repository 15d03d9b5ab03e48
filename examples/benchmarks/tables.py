"""reconstruct: how time and memory grow with the rows, and its speed beside SymPy's.

Both sides do the same job: read a CSV file exactly, check that each output is in the sigmoid's
image and that α is not 0, and give every weight to 17 digits. Times are CPU times.
"""

import csv
import random
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import sympy

import symufa

SIZES = (10_000, 100_000)
SYMPY_ROWS = 500
DIGITS = 17


def write_table(path: Path, rows: int) -> None:
    draw = random.Random(rows)
    inputs = draw.sample(range(-5_000_000, 5_000_000), rows)
    lines = (f"{x / 1e6:.6f},{draw.uniform(0.001, 0.999):.9f}\n" for x in inputs)
    path.write_text("x,y\n" + "".join(lines))


def prove(path: Path) -> object:
    result = symufa.reconstruct(path, sigma="sigmoid", timeout=None)
    if not result:
        raise RuntimeError(result.reason)
    return result


def with_symufa(path: Path) -> list[str]:
    lines = prove(path).export("csv", digits=DIGITS).splitlines()
    return [line.rpartition(",")[2] for line in lines[1:]]


def with_sympy(path: Path) -> list[object]:
    x, y = sympy.symbols("x y")
    alpha = 1 / (1 + sympy.exp(-x))
    theta, weights = sympy.log(y / (1 - y)) / alpha, []
    with path.open() as file:
        for row in islice(csv.DictReader(file), SYMPY_ROWS):
            point = {x: sympy.Rational(row["x"]), y: sympy.Rational(row["y"])}
            if not 0 < point[y] < 1 or alpha.subs(point).is_zero:
                raise RuntimeError(row)
            weights.append(theta.subs(point).evalf(DIGITS))
    return weights


def seconds(job: Callable[[Path], object], path: Path, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        sympy.core.cache.clear_cache()
        start = time.process_time()
        job(path)
        times.append(time.process_time() - start)
    return min(times)


def megabytes(path: Path) -> float:
    """The peak of Python's own allocations while it reads and proves."""
    tracemalloc.start()
    prove(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{size}.csv") for size in SIZES]
        for path, size in zip(paths, SIZES, strict=True):
            write_table(path, size)
        for ours, theirs in zip(with_symufa(paths[0]), with_sympy(paths[0]), strict=False):
            if abs(float(ours) / float(theirs) - 1) > 1e-14:
                raise RuntimeError(f"{ours} differs from {theirs}")
        measures = {
            "read and prove, s": [seconds(prove, path, 2) for path in paths],
            "with every weight, s": [seconds(with_symufa, path, 1) for path in paths],
            "peak memory, MB": [megabytes(path) for path in paths],
        }
        baseline = seconds(with_sympy, paths[0], 1) / SYMPY_ROWS
    print(f"{'rows':22}{SIZES[0]:>10,}{SIZES[1]:>10,}{'growth':>9}")
    for name, (small, large) in measures.items():
        print(f"{name:22}{small:10.2f}{large:10.2f}{large / small:8.1f}x")
    ours = measures["with every weight, s"][1] / SIZES[1]
    print(f"\nper row, with its weight: symufa {ours * 1e6:.0f} us, SymPy {baseline * 1e6:.0f} us")
    print(f"symufa is {baseline / ours:.0f}x faster")


if __name__ == "__main__":
    main()
