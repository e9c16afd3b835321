"""The benchmarks of `judge batch`."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from measure import Figure, cost, race, times, write
from workloads import SUM_PY, sum_cpp, write_cases

# What people write without `judge`: a pool that starts the interpreter for each case.
POOL = """
import json, multiprocessing, subprocess, sys

def judge(line):
    request = json.loads(line)
    name = f"pool/{request['id']}.py"
    with open(name, "w") as file:
        file.write(request["source"])
    for case in request["cases"]:
        ran = subprocess.run(
            [sys.executable, name], input=case["input"], capture_output=True, text=True, timeout=2
        )
        assert ran.stdout.split() == case["answer"].split()

with multiprocessing.Pool(2) as pool:
    pool.map(judge, list(sys.stdin), chunksize=1)
"""
# Each program is new to `judge`, so its build counts.
EMPTY_CACHE = 'JUDGE_CACHE_DIR=$(mktemp -d -p "$JUDGE_CACHE_DIR")'

Cases = list[dict[str, str]]


def write_requests(name: str, language: str, requests: Iterable[tuple[str, Cases]]) -> None:
    with open(name, "w") as file:
        for number, (source, cases) in enumerate(requests):
            request = {"id": number, "language": language, "source": source, "cases": cases}
            print(json.dumps(request), file=file)


def judge_batch(name: str, flags: str = "") -> str:
    """A shell line that fails unless all requests in the file are accepted."""
    accepted = f"$(grep -c '\"as_expected\":true' {name}.replies)"
    return (
        f"judge batch -j2 {flags} < {name} > {name}.replies && [ {accepted} = $(wc -l < {name}) ]"
    )


def batch() -> list[Figure]:
    """200 Python programs and 40 in C++, on 30 small cases each."""
    write_cases("test", 30)
    inputs = sorted(Path("test").glob("*.in"))
    cases = [
        {"input": it.read_text(), "answer": it.with_suffix(".out").read_text()} for it in inputs
    ]
    write_requests("python", "python", ((f"# {it}\n{SUM_PY}", cases) for it in range(200)))
    write_requests("cpp", "cpp", ((sum_cpp(it), cases) for it in range(40)))
    for variant in range(40):
        write(f"solutions/{variant}.cpp", sum_cpp(variant))
    write("pool/pool.py", POOL)
    run = "judge run -j2 solutions/*.cpp --cases test"
    new = {
        "Python, a pool of two processes": f"'{sys.executable}' pool/pool.py < python",
        "Python, judge batch": f"{EMPTY_CACHE} {judge_batch('python')}",
        "C++, judge run": f"{EMPTY_CACHE} {run}",
        "C++, judge batch": f"{EMPTY_CACHE} {judge_batch('cpp')}",
    }
    costs = {name: cost(line) for name, line in new.items()} | race(
        {
            "C++ that is built, judge run": f"{run} --fresh",
            "C++ that is built, judge batch": judge_batch("cpp", "--fresh"),
        }
    )
    pool, python, cpp_run, cpp, built_run, built = (it.seconds for it in costs.values())
    return times(costs) + [
        Figure("Python, faster than the pool", pool / python, "x", at_least=5),
        Figure("C++, time against run", cpp / cpp_run, "x", at_most=1.2),
        Figure("C++ that is built, time against run", built / built_run, "x", at_most=1.2),
    ]


def stream() -> list[Figure]:
    """The memory of `judge batch`. Each request has a new case, and every tenth a new source."""

    def requests(count: int) -> Iterator[tuple[str, Cases]]:
        for it in range(count):
            yield f"# {it // 10}\nread n; echo $n", [{"input": f"{it}\n", "answer": f"{it}\n"}]

    peaks = []
    for count in (10_000, 100_000):
        write_requests(str(count), "bash", requests(count))
        peaks.append(cost(f"{EMPTY_CACHE} {judge_batch(str(count))}").peak_mib)
    return [
        Figure("10,000 requests", peaks[0], "MiB"),
        Figure("100,000 requests", peaks[1], "MiB"),
        Figure("ten times the requests, peak memory", peaks[1] / peaks[0], "x", at_most=1.2),
    ]
