"""`derive` beside SymPy doing the same job, and a `symufa prove` process beside importing SymPy.

Every measurement of `derive` or SymPy is the CPU time of a fresh fork, made after all imports, so
both sides start with cold caches and a SymPy call that hangs can be ended. SymPy answers a problem
if each of its calls returns and all five hypotheses come out true. It proves nothing; `derive`
includes its proofs. This needs a system that can fork.
"""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time

import sympy
from sympy.calculus.singularities import is_decreasing, is_increasing
from sympy.calculus.util import continuous_domain, function_range

from symufa import derive

SECONDS = 10
ROUNDS = 3
SIGMOID, SOFTPLUS = "1/(1 + exp(-t))", "log(1 + exp(t))"
LINE = "(-oo, oo)"
# f, its interval, σ, its branch, g, δ
PROBLEMS = [
    ("sin(x)/4 + 1/2", "[0, 1]", SIGMOID, LINE, "exp(t)", "1"),
    ("1/(1 + 25*x**2)", "[-1, 1]", SOFTPLUS, LINE, SIGMOID, "2"),
    ("exp(-x**2)/2", "[-2, 2]", SIGMOID, LINE, "exp(t)", "1"),
    ("x**4/(16 + x**4)", "[1/10, 10]", SIGMOID, LINE, "1 + t**2", "1"),
    ("x**3 - x + 2", "[-1, 1]", "exp(t)", LINE, SIGMOID, "1"),
    ("x**3 - 2*x", "[-2, 2]", "log(t)", "(0, oo)", SOFTPLUS, "-1"),
    ("sin(3*x)/2", "[-1, 1]", "tanh(t)", LINE, "exp(t)", "x"),
    ("log(x)", "[2, 5]", "sinh(t)", LINE, "exp(t)", "1"),
    ("x*exp(-x)", "[0, 5]", "sqrt(t)", "[0, oo)", "exp(t)", "1/2"),
    ("x**2", "[-1, 1]", "t**2", "[0, oo)", SIGMOID, "1"),
    ("x + 1/x", "[1/2, 3]", "t + 1/t", "[1, oo)", "t", "1"),
    ("cos(x)", "[0, 3]", "atan(t)", LINE, "1/(1 + t**2)", "1/4"),
    ("sqrt(x)", "[1, 2]", "t*exp(t)", "[-1, oo)", "exp(t)", "1"),
    ("x/2", "[0, 1]", "2*t + 1", LINE, "t + 1", "1"),
    ("1/(1 + x)", "[1, 4]", "1 - exp(-t)", LINE, "cosh(t)", "1"),
    ("x*(1 - x)", "[0, 1]", "sin(t)", "[-pi/2, pi/2]", "2 + sin(t)", "3"),
    ("exp(x)/4", "[-1, 1]", "erf(t)", LINE, "2 + t", "1"),
    ("sqrt(1 + x**2)", "[-3, 3]", "asinh(t)", LINE, "1 + t**2", "3"),
]


def with_symufa(f, on, sigma, branch, g, delta):
    found = derive(f, on=on, sigma=sigma, branch=branch, g=g, delta=delta, timeout=SECONDS)
    return bool(found.verdict and found.closed_form)


def with_sympy(f, on, sigma, branch, g, delta):
    x, t, y = sympy.symbols("x t y", real=True)

    def read(text):
        return sympy.sympify(text, {"x": x, "t": t})

    def interval(text):
        return sympy.Interval(*read(text[1:-1]), text[0] == "(", text[-1] == ")")

    f, sigma, on, branch = read(f), read(sigma), interval(on), interval(branch)
    alpha = read(g).subs(t, x * read(delta))
    thetas = [inverse.subs(y, f) / alpha for inverse in sympy.solve(sigma - y, t)]
    return bool(
        thetas
        and continuous_domain(f, x, on) == on
        and continuous_domain(alpha, x, on) == on
        and function_range(alpha, x, on).contains(0) == sympy.false
        and continuous_domain(sigma, t, branch) == branch
        and (is_increasing(sigma, branch, t) or is_decreasing(sigma, branch, t))
        and function_range(f, x, on).is_subset(function_range(sigma, t, branch))
    )


def _timed(job, problem, pipe):
    start = time.process_time()
    try:
        answered = job(*problem)
    except (NotImplementedError, TypeError, ValueError):  # SymPy's ways of giving up
        answered = False
    pipe.send(time.process_time() - start if answered else None)


def cold(job, problem):
    """The least CPU time of the job in a few fresh forks; None if it gives no answer."""
    times = []
    for _ in range(ROUNDS):
        receiver, sender = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(
            target=_timed, args=(job, problem, sender)
        )
        child.start()
        times.append(receiver.recv() if receiver.poll(SECONDS) else None)
        child.kill()
        child.join()
        if times[-1] is None:
            return None
    return min(times)


def warm_imports():
    """Load what each side imports on first use, on a problem that is not measured."""
    problem = ("x/3 + 7", "[5, 6]", "3*exp(2*t)", LINE, "7 + t", "2")
    with_symufa(*problem)
    with_sympy(*problem)
    sympy.core.cache.clear_cache()


def process_seconds(*commands):
    """The median CPU time of each whole process, with the runs interleaved.

    The first run is not counted: it compiles the bytecode that an installed package comes with.
    """
    times = [[] for _ in commands]
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        for _ in range(8):
            for own, command in zip(times, commands, strict=True):
                before = resource.getrusage(resource.RUSAGE_CHILDREN)
                subprocess.check_output([sys.executable, *command], env=environment)
                after = resource.getrusage(resource.RUSAGE_CHILDREN)
                own.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return [statistics.median(own[1:]) for own in times]


def main():
    warm_imports()
    print(f"{'f':20}{'sigma':18}{'derive ms':>10}{'SymPy ms':>10}{'ratio':>8}")
    ratios = []
    for problem in PROBLEMS:
        ours, theirs = cold(with_symufa, problem), cold(with_sympy, problem)
        cells = "".join(f"{s * 1000:10.1f}" if s else f"{'none':>10}" for s in (ours, theirs))
        if ours and theirs:
            ratios.append(theirs / ours)
            cells += f"{ratios[-1]:8.1f}"
        print(f"{problem[0]:20}{problem[2]:18}{cells}", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"SymPy / derive, geometric mean of the {len(ratios)} that both answer: {mean:.1f}")

    prove = ["-m", "symufa", "prove", "exp(x) > x", "--on", "[0, 1]"]
    ours, theirs = process_seconds(prove, ["-c", "import sympy"])
    print(f"symufa prove {ours:.2f} s / import sympy {theirs:.2f} s: {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
