"""Times commands side by side, and holds ratios against targets."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

# Starts the first release in a shell line. It has a cache of its own, so that it reuses no build.
BASELINE = 'env JUDGE_CACHE_DIR="$JUDGE_CACHE_DIR/baseline" "$JUDGE_BASELINE"'


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    def is_met(self) -> bool:
        high_enough = self.at_least is None or self.value >= self.at_least
        return high_enough and (self.at_most is None or self.value <= self.at_most)

    def __str__(self) -> str:
        bounds = [(">=", self.at_least), ("<=", self.at_most)]
        target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        outcome = f"target {target}: {'met' if self.is_met() else 'MISSED'}" if target else ""
        return f"  {self.what:<52} {self.value:>9.2f} {self.unit:<7} {outcome}".rstrip()


def cost(line: str, status: int = 0) -> Cost:
    """Runs a shell line, which must end with `status`. The peak is its largest process's."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        child = subprocess.Popen(
            ["sh", "-c", line], stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        _, ending, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(ending)
        if child.returncode != status:
            log.seek(0)
            words = log.read()[-2000:].decode(errors="replace")
            raise SystemExit(f"`{line}` exited with {child.returncode}\n{words}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def race(
    lines: Mapping[str, str],
    rounds: int = 5,
    status: int = 0,
    before_each: Callable[[], None] = lambda: None,
) -> dict[str, Cost]:
    """The median cost of each line. They take turns, after a round that warms the caches."""
    costs: dict[str, list[Cost]] = {name: [] for name in lines}
    for _ in range(1 + rounds):
        for name, line in lines.items():
            before_each()
            costs[name].append(cost(line, status))
    return {
        name: Cost(
            statistics.median(it.seconds for it in runs[1:]), max(it.peak_mib for it in runs[1:])
        )
        for name, runs in costs.items()
    }


def times(costs: Mapping[str, Cost]) -> list[Figure]:
    return [Figure(name, it.seconds * 1000, "ms") for name, it in costs.items()]


def write(path: str, text: str, repeats: int = 1) -> None:
    """Piece by piece, since this process's size is the floor of every peak that it measures."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w") as file:
        file.writelines(text for _ in range(repeats))
