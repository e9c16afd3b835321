"""Wrong: notices a loop but only complains of it, at length, and never leaves it."""

n, a, b = map(int, input().split())
kinds = {(int(x), int(y)): kind for x, y, kind in (input().split() for _ in range(n))}


def reaches(flipped):
    x, y, dx, dy = 0, 0, 1, 0
    trace = f"flipping {flipped} in {kinds}\n" * 1000
    for bounce in range(10**18):
        if bounce > 2 * n:
            print(trace)
        ahead = [
            (far, p, q)
            for p, q in [(a, b), *kinds]
            if (far := (p - x) * dx + (q - y) * dy) > 0 and (p - x) * dy == (q - y) * dx
        ]
        if not ahead:
            return False
        _, x, y = min(ahead)
        if (x, y) == (a, b):
            return True
        dx, dy = (dy, dx) if (kinds[x, y] == "/") != ((x, y) == flipped) else (-dy, -dx)


print(next((i for i, at in enumerate([None, *kinds]) if reaches(at)), -1))
