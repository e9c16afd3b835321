"""Links each point to its four neighbours once. Reads and writes the files that USACO names."""

from itertools import pairwise

with open("mirrors.in") as source:
    rows = [line.split() for line in source]
target = (int(rows[0][1]), int(rows[0][2]))
turns = {(int(x), int(y)): 1 if kind == "/" else -1 for x, y, kind in rows[1:]}
origin = (0, 0)

neighbour = {}
for dx, dy in (1, 0), (0, 1):
    line = sorted([origin, target, *turns], key=lambda p: (p[dx], p[dy]))
    for before, after in pairwise(line):
        if before[dx] == after[dx]:
            neighbour[before, dx, dy] = after
            neighbour[after, -dx, -dy] = before


def reaches(flipped: tuple[int, int]) -> bool:
    start = at, dx, dy = origin, 1, 0
    while (at, dx, dy) in neighbour:
        at = neighbour[at, dx, dy]
        if at in turns:
            turn = -turns[at] if at == flipped else turns[at]
            dx, dy = turn * dy, turn * dx
        if at == target or (at, dx, dy) == start:
            break
    return at == target


working = (number for number, at in enumerate([origin, *turns]) if reaches(at))
with open("mirrors.out", "w") as sink:
    print(next(working, -1), file=sink)
