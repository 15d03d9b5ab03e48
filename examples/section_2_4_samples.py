"""Section 2.4: p samples take np input, p hidden and mp output nodes, and the loss is zero."""

from pathlib import Path

import symufa


def main() -> None:
    table = symufa.reconstruct(Path(__file__).with_name("samples.csv"), sigma="sigmoid", g="exp")
    print(f"{table.verdict}: {table.reason}")
    print("nodes:", table.nodes)
    for i, x in enumerate(["0", "0.25", "0.5", "0.75", "1"]):
        print(f"x = {x:4}  output {table.forward(x, digits=22)}  weight {table.theta[i][0]}")

    print("\nTwo inputs and three outputs, at 2 × 3 points:")
    grid = symufa.reconstruct(
        ["x + y", "x*y/2", "sin(x - y)/2"],
        on={"x": "[1, 2]", "y": "[0, 1]"},
        grid={"x": 2, "y": 3},
        sigma=["exp", "sinh", "tanh"],
    )
    print(f"{grid.verdict}, nodes: {grid.nodes}")

    print("\nThe network defines nothing between samples:")
    try:
        table.forward("0.1")
    except symufa.DomainError as error:
        print(error)

    print("\nNor can a sigmoid output the labels 0 and 1:")
    print(symufa.reconstruct({"x": [1, 2, 3], "label": [0, 1, 1]}, sigma="sigmoid").reason)


if __name__ == "__main__":
    main()
