"""How many cases a search tries with its defaults, and how soon it shows what it finds."""

import json
import sys
from pathlib import Path
from typing import Any

from measure import Figure, cost, race, write
from workloads import GENERATOR_CPP, SUM_PY, build, sum_cpp

NINE_VALUES = "n\na[n]\nwhere\n  1 <= n <= 8\n  1 <= a <= 1000\n"
LARGE = "n\na[n]\nwhere\n  1 <= n <= 2*10^5\n  1 <= a <= 10^9\n"
SUM_RS = """fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers = text.split_whitespace().skip(1).map(|it| it.parse::<i64>().unwrap());
    println!("{}", numbers.sum::<i64>());
}
"""
GENERATOR_PY = """import random, sys
random.seed(sys.argv[1])
n = random.randint(1, 8)
print(n)
print(*(random.randint(1, 1000) for _ in range(n)))
"""
PYTHON = f"'{sys.executable}'"


def search(arguments: str, status: int) -> Any:
    """The report of a search, with the time of the whole command under `seconds`."""
    seconds = cost(f"judge stress -j2 {arguments} --format json > report.json", status).seconds
    return json.loads(Path("report.json").read_text()) | {"seconds": seconds}


def search_rate(arguments: str) -> float:
    """Cases a second. The first search builds the programs."""
    search(f"{arguments} --budget 1s", 0)
    report = search(f"{arguments} --budget 3s", 0)
    return float(1000 * report["runs"] / report["elapsed_ms"])


def loop_rate(generator: str, first: str, second: str, count: int) -> float:
    """Cases a second of a shell loop."""
    body = f"{generator} $i > in; {first} < in > a.out; {second} < in > b.out; cmp a.out b.out"
    return count / race({"": f"for i in $(seq {count}); do {body} || exit 1; done"}, 3)[""].seconds


def rate() -> list[Figure]:
    """Two right solutions against each other, on inputs of at most nine values."""
    write("a.spec", NINE_VALUES)
    for name, source in [("a", sum_cpp()), ("b", sum_cpp(1)), ("gen", GENERATOR_CPP)]:
        build(name, source, flags="")
    for extension, source in [("py", SUM_PY), ("rs", SUM_RS)]:
        write(f"a.{extension}", source)
        write(f"b.{extension}", source + "\n")
    write("gen.py", GENERATOR_PY)
    cpp_loop = loop_rate("./gen", "./a", "./b", 200)
    python_loop = loop_rate(f"{PYTHON} gen.py", f"{PYTHON} a.py", f"{PYTHON} b.py", 10)
    cpp, rust, python = (
        search_rate(f"a.{it} --reference b.{it} --spec a.spec") for it in ("cpp", "rs", "py")
    )
    return [
        Figure("shell loop, C++", cpp_loop, "cases/s"),
        Figure("shell loop, Python", python_loop, "cases/s"),
        Figure("C++", cpp, "cases/s"),
        Figure("Rust", rust, "cases/s"),
        Figure("Python", python, "cases/s"),
        Figure("C++, faster than its shell loop", cpp / cpp_loop, "x", at_least=75),
        Figure("Python, faster than its shell loop", python / python_loop, "x", at_least=200),
    ]


TESTS = "t\nrepeat t:\n  n\n  a[n]\nwhere\n  1 <= t <= 10^4; 1 <= n <= 10^5; sum n <= 2*10^5\n"
EACH_TEST = """for _ in range(int(input())):
    input()
    a = tuple(map(int, input().split()))
    print(sum(a) + (WRONG))
"""
TESTS_GENERATOR = """import random, sys
random.seed(sys.argv[1])
print(10000)
for _ in range(10000):
    n = random.randint(1, 8)
    print(n)
    print(*(random.randint(1, 1000) for _ in range(n)))
"""
FAULTS = 8


def packed() -> list[Figure]:
    """Faults that one tiny test in 50,000 shows, in an input of many tests."""
    write("a.spec", TESTS + "  1 <= a <= 1000\n")
    write("right.py", EACH_TEST.replace("WRONG", "0"))
    write("gen.py", TESTS_GENERATOR)
    runs = f"{PYTHON} gen.py $i > in; {PYTHON} a.py < in > a.out; {PYTHON} right.py < in > b.out"
    loop = searched = tests = 0.0
    for fault in range(FAULTS):
        write("a.py", EACH_TEST.replace("WRONG", f"len(a) <= 8 and hash(a) % 50000 == {fault}"))
        loop += cost(f"for i in $(seq 999); do {runs}; cmp a.out b.out || exit 1; done", 1).seconds
        report = search("a.py --reference right.py --spec a.spec --budget 1m", 1)
        searched += report["elapsed_ms"] / 1000
        tests = max(tests, int(report["counterexample"]["input"].split()[0]))
    return [
        Figure("a shell loop with 10,000 tests in each input", loop / FAULTS, "s"),
        Figure("the search", searched / FAULTS, "s"),
        Figure("the search, against the loop", searched / loop, "x", at_most=0.25),
        Figure("the most tests in a counterexample", tests, "", at_most=1),
    ]


def in_c(body: str) -> str:
    start = "#include <stdio.h>\nlong n, r, a[200000];\nint main(void) {\n"
    read = 'scanf("%ld", &n); for (int i = 0; i < n; i++) scanf("%ld", a + i);\n'
    return f'{start}{read}{body}\nprintf("%ld\\n", r);\n}}\n'


def timeouts() -> list[Figure]:
    """How soon a TLE is found beside a quadratic reference, and how soon it is then shown."""
    pairs = "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) r += a[i] % a[j] == 0;"
    write("a.spec", LARGE)
    write("right.c", in_c(pairs))
    write("quadratic.c", in_c(pairs) + "\n")
    write("hang.c", in_c(f"{pairs} while (*(volatile long *)&r > 2);"))
    figures = []
    for name in ("quadratic", "hang"):
        report = search(f"{name}.c --reference right.c --spec a.spec --time-limit 1s", 1)
        found = report["elapsed_ms"] / 1000
        figures += [
            Figure(f"{name}, found after", found, "limits", at_most=5),
            Figure(
                f"{name}, shown after a further", report["seconds"] - found, "limits", at_most=3
            ),
        ]
    return figures
