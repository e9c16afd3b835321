"""How long a contestant waits for a counterexample in Python, beside the first release."""

import json
import sys
from pathlib import Path

from measure import BASELINE, Figure, cost, race, times, write

SPEC = "n k\na[n]\nwhere\n  1 <= k <= n <= 2*10^5\n  -10^9 <= a <= 10^9\n"
# The greatest sum of k neighbours.
WINDOWS = """n, k = map(int, input().split())
a = list(map(int, input().split()))
sums = [0]
for x in a:
    sums.append(sums[-1] + x)
best = START
for i in range(k, n + 1):
    best = max(best, sums[i] - sums[i - k])
print(best + (WRONG))
"""
BRUTE_FORCE = """n, k = map(int, input().split())
a = list(map(int, input().split()))
print(max(sum(a[i : i + k]) for i in range(n - k + 1)))
"""
# About one small input in 120 shows this.
RARE = "n > 1 and hash(tuple(a)) % 120 == 7"
SEEDS = 5


def size_found(report: str) -> int:
    """The number of values in a report's counterexample."""
    return len(json.loads(Path(report).read_text())["counterexample"]["input"].split())


def wait() -> list[Figure]:
    """The whole of `judge stress`, for an easy fault and for one that shows later."""
    write("a.spec", SPEC)
    write("brute.py", BRUTE_FORCE)
    write("valid.py", "n, k = map(int, input().split())\nassert len(input().split()) == n >= k\n")
    write("easy.py", WINDOWS.replace("START", "0").replace("WRONG", "0"))
    write("later.py", WINDOWS.replace("START", "-(10**18)").replace("WRONG", RARE))
    flags = "--reference brute.py --spec a.spec -j2 --format json"
    starts = f"for i in $(seq 100); do '{sys.executable}' -I -S -c pass; done; exit 1"
    easy = race(
        {
            "100 starts of Python": starts,
            "an easy fault": f"judge stress easy.py {flags} > now.json",
            "the same with a validator": f"judge stress easy.py {flags} --validator valid.py",
            "the same by db3f74c": f"{BASELINE} stress easy.py {flags} > before.json",
        },
        rounds=3,
        status=1,
    )
    hundred, now, validated, _ = (it.seconds for it in easy.values())
    growth = size_found("now.json") / size_found("before.json")
    later = [
        sum(
            cost(f"{judge} stress later.py {flags} --budget 1m --seed {seed}", 1).seconds
            for seed in range(SEEDS)
        )
        / SEEDS
        for judge in ("judge", BASELINE)
    ]
    return times(easy) + [
        Figure("the easy fault, in starts of Python", 100 * now / hundred, "", at_most=100),
        Figure("the same with a validator", 100 * validated / hundred, "", at_most=60),
        Figure("its size against db3f74c's", growth, "x", at_most=1),
        Figure("a later fault", later[0], "s"),
        Figure("the same by db3f74c", later[1], "s"),
        Figure("the later fault, faster than db3f74c", later[1] / later[0], "x", at_least=3),
    ]
