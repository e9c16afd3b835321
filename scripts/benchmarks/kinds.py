"""The rate of a search on each other kind of problem, beside a shell loop that does the same."""

from measure import Figure, cost, race, write
from searching import GENERATOR_PY, NINE_VALUES, PYTHON, SUM_RS, search_rate
from workloads import GENERATOR_CPP, SUM_JAVA, SUM_PY, build, sum_cpp

# It tells the solution the input, and accepts the sum.
INTERACTOR = """#include <fstream>
#include <iostream>
int main(int, char **argv) {
    std::ifstream input(argv[1]);
    long n, value, sum = 0;
    input >> n;
    std::cout << n << '\\n';
    while (input >> value) std::cout << value << ' ', sum += value;
    std::cout << std::endl;
    std::cin >> value;
    return value != sum;
}
"""
TALKING_PY = "input()\nprint(sum(map(int, input().split())), flush=True)\n"
CHECKER = """#include <fstream>
int main(int, char **argv) {
    long output, answer;
    std::ifstream(argv[2]) >> output;
    std::ifstream(argv[3]) >> answer;
    return output != answer;
}
"""
# A scoring program, whose value is the last number that it reads.
SCORER = """#include <cstdio>
int main() {
    long value = 0;
    while (scanf("%*[^0-9]") != EOF) scanf("%ld", &value);
    printf("%ld\\n", value);
}
"""
MEDIUM_GENERATOR = GENERATOR_PY.replace("random.randint(1, 8)", "2000")
# It refuses about a third of the draws.
CHECKTESTDATA = """INT(1, 8, n) NEWLINE
REPI(i, n, SPACE) INT(1, 1000, a[i]) END NEWLINE
ASSERT(a[0] % 3 != 2)
"""


def loop(body: str, count: int) -> float:
    """Cases a second of a shell loop."""
    return count / race({"": f"for i in $(seq {count}); do {body} || exit 1; done"}, 1)[""].seconds


def both(first: str, second: str, generator: str = "./gen") -> str:
    return f"{generator} $i > in; {first} < in > a.out; {second} < in > b.out"


def dialogue(solution: str) -> str:
    return f"./gen $i > in; {solution} < pipe | ./interactor in > pipe"


def kinds() -> list[Figure]:
    """Other languages, checkers, generators and sizes. Each pair of solutions is right."""
    sources = {"a": sum_cpp(), "b": sum_cpp(1), "gen": GENERATOR_CPP}
    helpers = {"interactor": INTERACTOR, "checker": CHECKER, "scorer": SCORER}
    for name, source in (sources | helpers).items():
        build(name, source, flags="")
    for path, text in {
        "a.spec": NINE_VALUES,
        "medium.spec": NINE_VALUES.replace("1 <= n <= 8", "n = 2000"),
        "out.spec": "total\nwhere\n  0 <= total <= 10^9\n",
        "a.rs": SUM_RS,
        "a.py": SUM_PY,
        "talking.py": TALKING_PY,
        "gen.py": GENERATOR_PY,
        "medium.py": MEDIUM_GENERATOR,
        "Sum.java": SUM_JAVA,
    }.items():
        write(path, text)
    cost("javac Sum.java && rustc -O a.rs -o rust && mkfifo pipe")
    same = "; cmp a.out b.out"
    scores = "; [ $(cat in a.out | ./scorer) = $(cat in b.out | ./scorer) ]"
    drawn = "--reference b.cpp --spec a.spec"
    talking = "--spec a.spec --interactor interactor.cpp"
    scoring = "--checker scorer.cpp --checker-protocol score --objective max"
    python = f"{PYTHON} gen.py"
    rows = {
        "Rust": (f"a.rs {drawn}", both("./rust", "./b") + same, 100),
        "Java": (f"Sum.java {drawn}", both("java Sum", "./b") + same, 10),
        "interactive, C++": (f"a.cpp {talking}", dialogue("./a"), 100),
        "interactive, Python": (f"talking.py {talking}", dialogue(f"{PYTHON} talking.py"), 20),
        "a checker program": (
            f"a.cpp {drawn} --checker checker.cpp",
            both("./a", "./b") + "; ./checker in a.out b.out",
            100,
        ),
        "a score checker": (
            f"a.cpp {drawn} {scoring} --output-spec out.spec",
            both("./a", "./b") + scores,
            100,
        ),
        "--gen in C++": ("a.cpp --reference b.cpp --gen gen.cpp", both("./a", "./b") + same, 100),
        "--gen in Python": (
            "a.cpp --reference b.cpp --gen gen.py",
            both("./a", "./b", python) + same,
            20,
        ),
        "2,000 values": (
            "a.cpp --reference b.cpp --spec medium.spec",
            both("./a", "./b", f"{PYTHON} medium.py") + same,
            20,
        ),
    }
    figures = []
    for name, (arguments, body, count) in rows.items():
        searched = search_rate(arguments)
        figures += [
            Figure(name, searched, "cases/s"),
            Figure(f"{name}, faster than its loop", searched / loop(body, count), "x"),
        ]
    return figures


def checktestdata() -> list[Figure]:
    """A package whose `.ctd` validator refuses some draws, beside the same with no validator."""
    write("a.spec", NINE_VALUES)
    write("a.cpp", sum_cpp())
    rates = []
    for package in ("plain", "validated"):
        write(f"{package}/problem.yaml", "limits: {time_limit: 1}\n")
        write(f"{package}/data/sample/1.in", "1\n1\n")
        write(f"{package}/data/sample/1.ans", "1\n")
        write(f"{package}/submissions/accepted/b.cpp", sum_cpp(1))
        if package == "validated":
            write(f"{package}/input_validators/v.ctd", CHECKTESTDATA)
        rates.append(search_rate(f"a.cpp -C {package} --spec a.spec --strict"))
    plain, validated = rates
    return [
        Figure("no validator", plain, "cases/s"),
        Figure("a .ctd validator", validated, "cases/s"),
        Figure("slower than with none", plain / validated, "x", at_most=3),
    ]
