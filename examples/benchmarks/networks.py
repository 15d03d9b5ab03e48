"""The paper's §2.5 says that its weights beat gradient descent. This measures it, at equal width.

    python examples/benchmarks/networks.py

For each function, `approximate` picks the width. The paper's sample network then gets that many
samples, one hidden node each. Adam and L-BFGS train a tanh network of that width on 256 samples;
each keeps the best of five starts, and its time is that of all five.
"""

import time

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

import symufa

CASES = {
    "sin(pi*x)": (lambda x: np.sin(np.pi * x), -1, 1),
    "1/(1 + 25*x^2)": (lambda x: 1 / (1 + 25 * x**2), -1, 1),
    "sin(10*x)*exp(-x)": (lambda x: np.sin(10 * x) * np.exp(-x), 0, 2),
}
TOLERANCE = "1e-8"
SAMPLES, STARTS, STEPS = 256, 5, 20_000


def forward(p, u):
    """For each row of p, which holds δ, b, θ and c: the units and the network at inputs u."""
    delta, b, theta = np.split(p[:, :-1], 3, axis=1)
    units = np.tanh(delta[:, :, None] * u + b[:, :, None])
    return units, (theta[:, None] @ units)[:, 0] + p[:, -1:]


def loss_and_gradient(p, u, y):
    """The mean squared error for each row of p, and its gradient."""
    units, output = forward(p, u)
    error = output - y
    pull = 2 * error / len(u)
    through = (1 - units**2) @ np.stack([pull * u, pull], axis=2)
    through *= np.split(p[:, :-1], 3, axis=1)[2][:, :, None]
    parts = [*through.transpose(2, 0, 1), (units @ pull[:, :, None])[:, :, 0]]
    return (error**2).mean(axis=1), np.hstack([*parts, pull.sum(axis=1, keepdims=True)])


def starts(width):
    """Nguyen and Widrow's idea: the units begin spread over the interval, and steep enough."""
    random = np.random.default_rng(0)
    delta = random.normal(size=(STARTS, width)) * np.sqrt(width)
    b = delta * random.uniform(-1, 1, size=(STARTS, width))
    theta = random.normal(size=(STARTS, width)) / np.sqrt(width)
    return np.hstack([delta, b, theta, np.zeros((STARTS, 1))])


def adam(p, u, y, steps=STEPS):
    """Full batches, with a rate that falls from 0.02 to 0 along a cosine."""
    mean, square = np.zeros_like(p), np.zeros_like(p)
    for step in range(1, steps + 1):
        gradient = loss_and_gradient(p, u, y)[1]
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient**2 - square)
        rate = 0.01 * (1 + np.cos(np.pi * step / steps))
        p = p - rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return p


def lbfgs(p, u, y, steps=STEPS):
    """Until that many evaluations are spent, or no step lowers the loss."""

    def objective(row):
        loss, gradient = loss_and_gradient(row[None], u, y)
        return loss[0], gradient[0]

    options = {"maxiter": steps, "maxfun": steps, "ftol": 0, "gtol": 0, "maxcor": 30}
    runs = [minimize(objective, row, jac=True, method="L-BFGS-B", options=options) for row in p]
    return np.array([run.x for run in runs])


def trained(method, width, f, low, high, dense):
    """The errors of the start whose error on the dense points is least."""
    x = np.linspace(low, high, SAMPLES)
    u, everywhere = ((2 * points - low - high) / (high - low) for points in (x, dense))
    p = method(starts(width), u, f(x))
    at_samples = abs(forward(p, u)[1] - f(x)).max(axis=1)
    between = abs(forward(p, everywhere)[1] - f(dense)).max(axis=1)
    return at_samples[between.argmin()], between.min()


def sampled(width, f, low, high, dense):
    """The sample network has no value between samples, so there the nearest one's θ stands in."""
    x = np.linspace(low, high, width)
    table = symufa.reconstruct({"x": x.tolist(), "y": f(x).tolist()}, g="sigmoid")
    theta = np.array([float(row[0]) for row in table.theta])

    def error(points):
        nearest = abs(points[:, None] - x).argmin(axis=1)
        return abs(theta[nearest] / (1 + np.exp(-points)) - f(points)).max()

    return error(x), error(dense)


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def main():
    print(f"{'':20}{'at samples':>12}{'between':>10}{'× ours':>10}{'CPU s':>8}{'× ours':>8}")
    for formula, (f, low, high) in CASES.items():
        dense, x = np.linspace(low, high, 20_001), np.linspace(low, high, SAMPLES)
        network, seconds = timed(symufa.approximate, formula, (low, high), TOLERANCE, timeout=None)
        ours, problem = abs(network(dense) - f(dense)).max(), (network.width, f, low, high, dense)
        print(f"{formula}, width {network.width}, proved bound {network.error_bound}")
        with threadpool_limits(1):
            rows = {
                "approximate": ((abs(network(x) - f(x)).max(), ours), seconds),
                "sample network": timed(sampled, *problem),
                "Adam": timed(trained, adam, *problem),
                "L-BFGS": timed(trained, lbfgs, *problem),
            }
        for name, ((at_samples, between), spent) in rows.items():
            errors = f"{at_samples:12.1e}{between:10.1e}{between / ours:10.2g}"
            print(f"  {name:18}{errors}{spent:8.2f}{spent / seconds:8.2f}", flush=True)


if __name__ == "__main__":
    main()
