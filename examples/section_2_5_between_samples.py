"""The paper's §2.5: no loss at the samples, and what that leaves open between them.

    python examples/section_2_5_between_samples.py

The sample network matches each sample exactly and without training, because each has weights of
its own. It has no value anywhere else. One network of the same width, with constant weights, is
exact nowhere, but is proved close everywhere.
"""

import math

import symufa

F = "1/2 + 2/5*sin(2*pi*x)"


def f(x):
    return 0.5 + 0.4 * math.sin(2 * math.pi * x)


def main():
    network = symufa.approximate(F, on="[0, 1]", tolerance="1e-4", sigma="sigmoid")
    print(f"Constant weights: {network.reason}")

    xs = [round(k / (network.width - 1), 3) for k in range(network.width)]
    table = symufa.reconstruct({"x": xs, "y": [f(x) for x in xs]}, sigma="sigmoid", g="exp")
    print(f"Sample network: {table.verdict}, with {table.nodes[1]} hidden nodes.\n")

    print(f"{'x':>6}{'f(x)':>12}{'sample network':>18}{'constant weights':>20}")
    for x in sorted([*xs, 0.1, 0.6180]):
        try:
            sampled = f"{float(table.forward({'x': x})):.8f}"
        except symufa.DomainError:
            sampled = "no value"
        print(f"{x:6.3f}{f(x):12.8f}{sampled:>18}{network(x):20.8f}")


if __name__ == "__main__":
    main()
