"""What certified digits cost, beside one evaluation in Arb, mpmath's findroot and SymPy's evalf.

    python examples/benchmarks/digits.py

Times are the least CPU time of several runs. Install gmpy2 first, so that mpmath is at its best.
"""

import time
from collections.abc import Callable
from typing import Any

import mpmath
import sympy
from flint import arb, ctx
from mpmath import mp

import symufa

SIGMAS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {  # in Arb, in mpmath
    "t + sin(t)/2": (lambda t: t + t.sin() / 2, lambda t: t + mp.sin(t) / 2),
    "gelu": (
        lambda t: t * (1 + (t / arb(2).sqrt()).erf()) / 2,
        lambda t: t * (1 + mp.erf(t / mp.sqrt(2))) / 2,
    ),
}


def seconds(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def numeric_inverse(name: str, digits: int) -> str:
    in_arb, in_mpmath = SIGMAS[name]
    inverse, runs = symufa.invert(name), 15 if digits <= 10_000 else 4
    ours = seconds(lambda: inverse.evaluate("7/10", digits=digits), runs)
    root = inverse.evaluate("7/10", digits=digits).lower
    with ctx.workdps(digits):
        t = arb(root)
        once = seconds(lambda: in_arb(t), runs)
    row = f"{name:14}{digits:>9,}{ours * 1000:>10.1f}{ours / once:>14.1f}"
    if digits > 10_000:  # There findroot takes minutes.
        return row
    with mp.workdps(digits):
        y = mp.mpf(7) / 10
        theirs = seconds(lambda: mp.findroot(lambda t: in_mpmath(t) - y, y), 2)
    return f"{row}{theirs / ours:>20.0f}"


def closed_form() -> str:
    derivation = symufa.derive("sin(x)/4 + 1/2", on="[0, 1]", sigma="sigmoid", g="exp")
    theta, x = derivation.theta, sympy.Symbol("x")
    # Each run has points of its own, so that no cache on either side has met them.
    batches = [[(k, 1009 + 2 * run) for k in range(1, 301)] for run in range(7)]
    texts = iter([[f"{p}/{q}" for p, q in batch] for batch in batches])
    numbers = iter([[sympy.Rational(p, q) for p, q in batch] for batch in batches])
    ours = seconds(lambda: [derivation.evaluate(at, digits=50) for at in next(texts)], 7) / 300
    theirs = seconds(lambda: [theta.evalf(50, subs={x: at}) for at in next(numbers)], 7) / 300
    return (
        f"Θ = {theta} at 50 digits, per point:\n"
        f"evaluate {ours * 1e6:.0f} µs, evalf(subs=...) {theirs * 1e6:.0f} µs, "
        f"{theirs / ours:.1f} times as long"
    )


def main() -> None:
    print(f"Solving σ(t) = 7/10; mpmath's integers are {mpmath.libmp.BACKEND}'s")
    print(f"{'σ':14}{'digits':>9}{'ms':>10}{'÷ σ in Arb':>14}{'findroot ÷ symufa':>20}")
    for digits in (10_000, 100_000):
        for name in SIGMAS:
            print(numeric_inverse(name, digits), flush=True)
    print(closed_form())


if __name__ == "__main__":
    main()
