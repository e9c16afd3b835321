"""Parity of crosses, listed from the last press to the first, which a string match would reject."""

rows = [input() for _ in range(4)]
presses = [
    (r + 1, c + 1)
    for r, row in enumerate(rows)
    for c in range(4)
    if (row[:c] + row[c + 1 :] + "".join(other[c] for other in rows)).count("+") % 2
]
print(len(presses))
for press in presses[::-1]:
    print(*press)
