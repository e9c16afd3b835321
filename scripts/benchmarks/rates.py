"""How often the search and `harden` find what they are built to find, over several seeds."""

import json
import os
import shutil
from pathlib import Path

from measure import BASELINE, Figure, cost, write

CHECKOUT = Path(__file__).resolve().parents[2]
SEEDS = 5


def in_c(body: str) -> str:
    return f"#include <stdio.h>\nlong a[50000];\nint main(void) {{\n{body}\n}}\n"


def read(count: str) -> str:
    return f'for (int i = 0; i < {count}; i++) scanf("%ld", a + i);'


def matches(result: str) -> str:
    """A shell script cannot be instrumented, so only its answers can guide a search."""
    count = "for i in ${!a[@]}; do s=$((s + (a[i] == i * i % 5))); done"
    return f"read -a a; s=0\n{count}\necho $(({result}))\n"


def walk(steps: int) -> str:
    loop = "for (int left = most; left && at != 19; left--) at = (7 * a[at] + at * at) % 20;"
    start = f"volatile int most = {steps}; int at = 0; {read('20')}"
    return in_c(f'{start}\n{loop}\nputs(at == 19 ? "Yes" : "No");')


ZERO = in_c('puts("0");')
# Quadratic in the number of values that fall into one bucket.
BUCKET = in_c(
    f'long n, r = 0, count = 0; scanf("%ld", &n); {read("n")}\n'
    "for (int i = 0; i < n; i++) if (a[i] % 1009 == 777)\n"
    "  for (long j = count++; j >= 0; j--) r = (r * 31 + a[j]) % 1000003;\n"
    'puts(r < 0 ? "1" : "0");'
)
# Each fault: its description, the extension, the wrong and the right source, and the search's flags.
FAULTS = {
    "an extreme answer": (
        "a[12]\nwhere\n  0 <= a <= 6\n",
        "sh",
        matches("s % 11"),
        matches("s"),
        "--runs 15000",
    ),
    "a sum that equals a constant": (
        "a[2]\nwhere\n  1 <= a <= 10^6\n",
        "c",
        in_c(read("2") + 'puts(a[0] > 999 && a[1] > 999 && a[0] + a[1] == 1234321 ? "1" : "0");'),
        ZERO,
        "--runs 5000",
    ),
    "a long walk": ("a[20]\nwhere\n  0 <= a <= 19\n", "c", walk(15), walk(99), "--runs 30000"),
    "a full bucket": (
        "n\na[n]\nwhere\n  1 <= n <= 50000\n  1 <= a <= 10^6\n",
        "c",
        BUCKET,
        ZERO,
        "--runs 6000 --time-limit 300ms",
    ),
}


def finds(line: str) -> int:
    """The number of seeds with which a search finds a counterexample."""
    found = 0
    for seed in range(SEEDS):
        cost(f"{line} --seed {seed} --without shrinking --format json > report.json; true")
        found += json.loads(Path("report.json").read_text())["counterexample"] is not None
    return found


def feedback() -> list[Figure]:
    """Faults that need the search's feedback, with it and without."""
    figures = []
    for name, (description, extension, wrong, right, flags) in FAULTS.items():
        write("a.spec", description)
        write(f"wrong.{extension}", wrong)
        write(f"right.{extension}", right)
        line = f"judge stress wrong.{extension} --reference right.{extension} --spec a.spec {flags}"
        figures += [
            Figure(f"{name}, found", finds(line), f"of {SEEDS}", at_least=SEEDS - 1),
            Figure(f"{name}, found with --blind", finds(f"{line} --blind"), f"of {SEEDS}"),
        ]
    return figures


def harden() -> list[Figure]:
    """From 20 uniform cases of Mirrors, the wrong solutions that `harden` catches unseen."""
    solutions = CHECKOUT / "solutions/mirrors"
    shutil.copy(CHECKOUT / "generators/mirrors.spec", "a.spec")
    shutil.copy(solutions / "reference.rs", "reference.rs")
    rule = "generate = [{ name = 'random', strategy = 'uniform', count = 20 }]"
    write("judge.toml", f"[problems.p]\nspec = 'a.spec'\nreference = 'reference.rs'\n{rule}\n")
    wrong = ["sees_through.cpp", "no_loop_check.cpp", "short_fuse.rs"]
    paths = " ".join(f"'{solutions / name}'" for name in wrong)

    def caught() -> int:
        cost(f"judge run {paths} --format json > report.json; true")
        (problem,) = json.loads(Path("report.json").read_text())["problems"]
        return sum(it["verdict"] != "AC" for it in problem["submissions"])

    figures = [Figure("caught by the rule alone", caught(), "of 3")]
    before = cost(f"{BASELINE} harden").seconds
    figures.append(Figure("time of the baseline's harden", before, "s"))
    for seed in range(3):
        shutil.rmtree("cases")
        shutil.rmtree(os.environ["JUDGE_CACHE_DIR"])
        seconds = cost(f"judge harden --seed {seed}").seconds
        figures += [
            Figure(f"seed {seed}, caught after harden", caught(), "of 3", at_least=3),
            Figure(f"seed {seed}, time against the baseline's", seconds / before, "x", at_most=0.2),
        ]
    return figures
