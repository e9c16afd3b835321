"""The benchmarks. Each runs in an empty folder, with an empty cache of its own."""

import itertools
import json
import os
import shutil
import sys
import tempfile
import uuid
from pathlib import Path

from batching import batch, stream
from execution import java, load
from grading import grade, roster
from kinds import checktestdata, kinds
from measure import BASELINE, Figure, cost, race, times, write
from rates import feedback, harden
from searching import packed, rate, timeouts
from structures import structures
from waiting import wait
from workloads import GENERATOR_CPP, SPEC, SUM_JAVA, SUM_PY, build, sum_cpp, write_cases

HERE = Path(__file__).resolve().parent
RUN = "judge run --fresh -j2"
ANY_SIZE = "--time-limit 60s"


def run() -> list[Figure]:
    """One C++ submission on 1,000 small cases."""
    build("sum", sum_cpp())
    write_cases("test", 1000)
    cost(f"gcc -O2 -o spawn_loop '{HERE}/spawn_loop.c'")
    judge = f"{RUN} sum.cpp --cases test"
    own = {
        "bare spawn loop": "./spawn_loop ./sum test/*.in",
        "judge run": judge,
        "judge run --warm": f"{judge} --warm",
        "judge run --sandbox off": f"{judge} --sandbox off",
        "oj test -j2": "oj test -j2 -c ./sum",
    }
    peers = {}
    if shutil.which("bt"):
        write_cases("package/data/secret", 1000, "ans")
        write("package/submissions/accepted/sum.cpp", sum_cpp())
        settings = "problem_format_version: 2025-09\nname: sum\nlimits:\n  time_limit: 1.0\n"
        write("package/problem.yaml", f"{settings}uuid: {uuid.uuid4()}\n")
        write("package/statement/problem.en.tex", "\\problemname{sum}\n")
        peers["bt run -j2"] = "cd package && bt run -j2 -G -B -S"
    costs = race(own, rounds=9) | race(peers, rounds=1)
    bare, cold, warm, open_, oj = (it.seconds for it in list(costs.values())[:5])
    return times(costs) + [
        Figure("cold, faster than oj", oj / cold, "x", at_least=15),
        Figure("cold, slower than the bare spawn loop", cold / bare, "x", at_most=1.3),
        Figure("warm, faster than oj", oj / warm, "x", at_least=30),
        Figure("isolation on, slower than off", cold / open_, "x"),
    ]


def stress() -> list[Figure]:
    """Two right solutions against each other."""
    for name, source in [("a", sum_cpp()), ("b", sum_cpp(1)), ("gen", GENERATOR_CPP)]:
        build(name, source, flags="")
    write("a.py", SUM_PY)
    write("b.py", SUM_PY.replace("sum(", "0 + sum("))
    write("sum.spec", SPEC)
    cpp = "judge stress -j2 a.cpp --reference b.cpp"
    python = "judge stress -j2 a.py --reference b.py --spec sum.spec"
    loop = "./gen $i > in; ./a < in > a.out; ./b < in > b.out; cmp a.out b.out || exit 1"
    # oj searches until it finds a fault, so its solution has one on its 200th run.
    tiring = "echo >> runs; [ $(wc -l < runs) -lt 200 ] && exec ./a"
    write("tiring.sh", tiring)
    hack = "oj generate-input -d hacks --hack-actual 'sh tiring.sh' --hack-expected ./b ./gen 1"
    contenders = {
        "shell loop": (200, f"for i in $(seq 200); do {loop}; done"),
        "oj generate-input --hack-actual": (200, f"rm -rf runs hacks; {hack}"),
        "judge stress, C++": (5000, f"{cpp} --spec sum.spec --runs 5000"),
        "judge stress, C++, --gen": (5000, f"{cpp} --gen gen.cpp --runs 5000"),
        "judge stress, Python": (1000, f"{python} --runs 1000"),
        "judge stress, Python, cold": (100, f"{python} --runs 100 --sandbox require"),
    }
    costs = race({name: line for name, (_, line) in contenders.items()})
    rates = {name: contenders[name][0] / it.seconds for name, it in costs.items()}
    shell, _, drawn, printed, warm, cold = rates.values()
    return [Figure(name, rate, "cases/s") for name, rate in rates.items()] + [
        Figure("C++, faster than the shell loop", drawn / shell, "x", at_least=15),
        Figure("the same with a generator program", printed / shell, "x"),
        Figure("Python, faster than cold", warm / cold, "x", at_least=6),
    ]


def compare() -> list[Figure]:
    """100 MB of tokens."""
    block = "".join(f"{number * 7919 % 10**9:09}\n" for number in range(10_000))
    write("answer", block, 1000)
    write("equal", block, 1000)
    write("spaced", block.replace("\n", " "), 1000)
    write("different", block.replace("0", "1"), 1000)
    write("empty", "")
    costs = race(
        {
            "cmp": "cmp answer equal",
            "judge check, equal bytes": "judge check empty equal --answer answer",
            "judge check, other spacing": "judge check empty spaced --answer answer",
        }
    )
    diff = race({"judge diff, all lines differ": "judge diff --outputs answer different"}, status=1)
    write("test/1.in", "")
    os.link("answer", "test/1.out")
    oj = cost("oj test --ignore-spaces-and-newlines --silent -c 'cat spaced'")
    cmp, equal, spaced = (it.seconds for it in costs.values())
    speed, lead = 100 / spaced, oj.seconds / spaced
    return times(costs | diff | {"oj test, other spacing": oj}) + [
        Figure("equal bytes, slower than cmp", equal / cmp, "x", at_most=3),
        # Either will do: 300 MB/s, or five times as fast as oj.
        Figure("other spacing", speed, "MB/s"),
        Figure("other spacing, faster than oj", lead, "x", at_least=5 if speed < 300 else None),
        Figure("peak memory of the diff", next(iter(diff.values())).peak_mib, "MiB", at_most=64),
    ]


def memory() -> list[Figure]:
    """The harness's peak beside a huge output."""
    flood = '#include <stdio.h>\nint main() { for (long i = 0; i < LINES; i++) puts("123456789"); }'
    write("large.c", flood.replace("LINES", "20000000"))
    write("endless.c", flood.replace("LINES", "200000000"))
    write("test/1.in", "")
    write("test/1.out", "123456789\n" * 10_000, 2000)
    large = race({"": f"{RUN} large.c {ANY_SIZE}"}, rounds=1)[""]
    endless = race({"": f"{RUN} endless.c {ANY_SIZE} --output-limit 1GiB"}, rounds=1, status=1)[""]
    return [
        Figure("comparing 200 MB", large.peak_mib, "MiB", at_most=64),
        Figure("1 GiB of endless output", endless.peak_mib, "MiB", at_most=64),
    ]


def scale() -> list[Figure]:
    """Many cases, and many submissions."""
    for count in (1000, 10_000, 100_000):
        write_cases(f"cases{count}", count)
    for variant in range(100):
        write(f"solutions/{variant:02}.cpp", sum_cpp(variant))
    cost(f"{RUN} solutions/*.cpp --cases cases1000 --case 0")
    figures = []
    for what, small, large in [
        ("100,000 cases", "00.cpp --cases cases10000", "00.cpp --cases cases100000"),
        ("100 x 1,000", "0*.cpp --cases cases1000", "*.cpp --cases cases1000"),
    ]:
        # Ten small runs round the large one take as long as it does, so drift hits both alike.
        before = [cost(f"{RUN} solutions/{small}") for _ in range(5)]
        # The small runs find their files in memory, and so must the large one.
        cost(f"find {large.split()[-1]} -type f -exec cat {{}} + > /dev/null; sync")
        whole = cost(f"{RUN} solutions/{large}")
        after = [cost(f"{RUN} solutions/{small}") for _ in range(5)]
        growth = whole.seconds / sum(it.seconds for it in before + after)
        figures += [
            Figure(what, whole.seconds, "s"),
            Figure(f"{what}, time per run against a tenth", growth, "x", at_most=1.2),
            Figure(f"{what}, peak memory", whole.peak_mib, "MiB", at_most=100),
        ]
    return figures


def draw() -> list[Figure]:
    """Drawing and validating many numbers."""
    rule = '[[problems.p.generate]]\nname = "large"\nstrategy = "uniform"\n'
    lines = {}
    for power in (6, 7):
        write(f"{power}/p.spec", f"n\na[n]\nwhere\n  n = 10^{power}\n  1 <= a <= 10^9\n")
        write(f"{power}/judge.toml", f'[problems.p]\nspec = "p.spec"\n{rule}')
        lines[f"judge validate, 10^{power} numbers"] = f"judge validate -C {power}"
    write("print.py", "print(' '.join(map(str, range(10**9 - 10**6, 10**9))))\n")
    costs = race(
        lines | {"Python prints 10^6 numbers": f"'{sys.executable}' -S print.py > /dev/null"}
    )
    million, ten_million, python = (it.seconds for it in costs.values())
    return times(costs) + [
        Figure("10^6 numbers, time against Python's", million / python, "x", at_most=1),
        Figure(
            "10^7 numbers, time per number against 10^6",
            ten_million / million / 10,
            "x",
            at_most=1.3,
        ),
    ]


def start() -> list[Figure]:
    """From an edit to its verdict, and the JVM's start."""
    write_cases("test", 20)
    edits = itertools.count()

    def edit() -> None:
        write("a.cpp", "#include <bits/stdc++.h>\n" + sum_cpp(next(edits)))

    cycle = race({"g++ -O2": "g++ -O2 a.cpp", "edit to verdict": f"{RUN} a.cpp"}, before_each=edit)
    write("Sum.java", SUM_JAVA)
    cost("javac Sum.java")
    loop = "for input in test/*.in; do java -XX:+UseSerialGC {} Sum < $input; done"
    jvms = race(
        {
            "java -Xshare:off, 20 cases": loop.format("-Xshare:off"),
            "java with the JDK's own archive": loop.format(""),
            "judge run -j1, Java": "judge run --fresh -j1 Sum.java",
        }
    )
    plain, judged, unshared, jdk, shared = (it.seconds for it in (cycle | jvms).values())
    return times(cycle | jvms) + [
        Figure("edit to verdict, time against g++ alone", judged / plain, "x", at_most=0.5),
        Figure("Java, faster than with no class archive", unshared / shared, "x"),
        Figure("Java, faster than with the JDK's own", jdk / shared, "x"),
    ]


def missed_mutants(report: str) -> set[str]:
    """The ids of the mutants that an audit's JSON report lists as survivors."""
    (problem,) = json.loads(Path(report).read_text())["problems"]
    return {it["id"] for it in problem["findings"] if it["kind"] == "mutant"}


def audit() -> list[Figure]:
    """The first audit of each shipped problem, beside the first release's."""
    figures = []
    for problem in ("mirrors", "fridge"):
        flags = f"audit -j2 -C '{HERE.parents[1]}' -p {problem}"
        # Builds the problem's own programs, but no mutant.
        for judge in (BASELINE, "judge"):
            cost(f"{judge} {flags} --only submissions")
        before = cost(f"{BASELINE} {flags} --fresh --format json > before.json").seconds
        first = cost(f"judge {flags} --fresh --format json > now.json").seconds
        repeat = cost(f"judge {flags}").seconds
        changed = missed_mutants("before.json") ^ missed_mutants("now.json")
        figures += [
            Figure(f"{problem}, first audit by db3f74c", before, "s"),
            Figure(f"{problem}, first audit", first, "s"),
            Figure(f"{problem}, faster than db3f74c", before / first, "x", at_least=3),
            Figure(f"{problem}, mutants that only one of them misses", len(changed), "", at_most=0),
            Figure(f"{problem}, a repeat", repeat, "s"),
            Figure(f"{problem}, a repeat against db3f74c", repeat / before, "x", at_most=0.15),
        ]
    return figures


BENCHMARKS = [
    run,
    stress,
    rate,
    kinds,
    checktestdata,
    packed,
    timeouts,
    wait,
    java,
    load,
    compare,
    memory,
    scale,
    draw,
    structures,
    start,
    audit,
    feedback,
    harden,
    grade,
    roster,
    batch,
    stream,
]


def main() -> int:
    known = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    if unknown := set(sys.argv[1:]) - set(known):
        raise SystemExit(f"no benchmark {', '.join(unknown)}; there are {', '.join(known)}")
    all_met = True
    for name in sys.argv[1:] or known:
        print(f"{name}: {known[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
            os.chdir(folder)
            os.environ["JUDGE_CACHE_DIR"] = cache
            figures = known[name]()
            os.chdir(HERE)
        print(*figures, sep="\n", flush=True)
        all_met &= all(figure.is_met() for figure in figures)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
