"""Talks with the solution, in testlib's protocol: exit status 0 accepts it, and 1 rejects it."""

import sys
from pathlib import Path

MOST_GUESSES: int = 10

n, secret = map(int, Path(sys.argv[1]).read_text().split())
print(n, flush=True)
for _ in range(MOST_GUESSES):
    # A solution may print any bytes, or end too soon.
    try:
        guess = int(sys.stdin.buffer.readline(100))
    except ValueError:
        sys.exit("expected a guess")
    if guess == secret:
        print("correct", flush=True)
        sys.exit()
    print("higher" if secret > guess else "lower", flush=True)
sys.exit(f"{secret} was not found in {MOST_GUESSES} guesses")
