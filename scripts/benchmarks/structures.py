"""Drawing structures at full size, against as many plain numbers."""

from measure import Figure, race, times, write

NUMBERS = "a[{count}]\nwhere\n1 <= a <= 10^9\n"
# For each: its description, its full size and the one with a quarter of the values,
# and how many values it has at full size.
STRUCTURES = {
    "convex polygon": (
        "repeat {size}: x y\nwhere\nabs(x), abs(y) <= 10^9\nconvex (x, y)\n",
        (10**5, 25_000),
        2 * 10**5,
    ),
    "connected grid": (
        'repeat {size}: g\nwhere\ng in [.#]{{{size}}}\nconnected(g, ".")\n',
        (1000, 500),
        10**6,
    ),
    "balanced brackets": (
        "s\nwhere\ns in [()]{{{size}}}\nbalanced s\n",
        (10**6, 250_000),
        10**6,
    ),
    "symmetric matrix": (
        "a[{size}][{size}]\nwhere\n1 <= a <= 10^9\nfor i, j in 1..{size}: a[i][j] = a[j][i]\n",
        (1000, 500),
        10**6,
    ),
}


def drawing(folder: str, description: str) -> str:
    """Writes a problem, and returns the line that draws and validates four cases of it."""
    rule = '[[problems.p.generate]]\nname = "large"\nstrategy = "uniform"\ncount = 4\n'
    write(f"{folder}/p.spec", description)
    write(f"{folder}/judge.toml", f'[problems.p]\nspec = "p.spec"\n{rule}')
    return f"judge validate -j1 -C {folder}"


def structures() -> list[Figure]:
    """Drawing and validating a structure, and as many plain numbers."""
    figures = []
    for name, (description, (full, quarter), count) in STRUCTURES.items():
        folder = name.replace(" ", "-")
        costs = race(
            {
                name: drawing(folder, description.format(size=full)),
                f"{name}, a quarter": drawing(f"{folder}-4", description.format(size=quarter)),
                f"{count:,} numbers": drawing(f"{folder}-plain", NUMBERS.format(count=count)),
            }
        )
        whole, part, plain = (it.seconds for it in costs.values())
        figures += times(costs) + [
            Figure(f"{name}, time against plain numbers", whole / plain, "x", at_most=5),
            Figure(f"{name}, per value against a quarter", whole / part / 4, "x", at_most=1.3),
        ]
    return figures
