"""Benchmarks of how programs are run: on a busy machine, and in a warm JVM."""

import json
import subprocess

from measure import Figure, cost, race, write
from workloads import SPEC, SUM_JAVA

BUSY_LOOPS = 16
RUNS = 100
# The shortest limit of which a JVM's start takes less than half. With as many jobs as loops on two
# cores, a run then lasts well past its wall guard.
LIMIT_MS = 400
WALL_GUARD_MS = 2 * LIMIT_MS + 1000

# Each works until it has used HALF ms of CPU time, in four parts. On odd inputs it sleeps after each.
HALF_LIMIT = {
    "half.cpp": """#include <cstdio>
#include <ctime>
#include <unistd.h>
int main() { int n; scanf("%d", &n);
    for (int part = 1; part <= 4; part++) {
        while (clock() < part * HALF * 250L) for (volatile int i = 0; i < 10000; i = i + 1);
        usleep(n % 2 * 50000); }
    printf("%d\\n", n); }
""",
    "half.py": """import time
n = int(input())
for part in range(1, 5):
    while time.process_time() < part * HALF / 4000: sum(range(1000))
    time.sleep(n % 2 * 0.05)
print(n)
""",
    "Half.java": """public class Half { static volatile long sum;
    public static void main(String[] args) throws Exception {
        int n = new java.util.Scanner(System.in).nextInt();
        for (int part = 1; part <= 4; part++) {
            while (ProcessHandle.current().info().totalCpuDuration().get().toMillis() < part * HALF / 4)
                for (int i = 0; i < 100000; i++) sum += i;
            Thread.sleep(n % 2 * 50); }
        System.out.println(n); } }
""",
}


def load() -> list[Figure]:
    """Right solutions that use half their limit, beside 16 busy loops."""
    for case in range(RUNS):
        write(f"test/{case}.in", f"{case}\n")
        write(f"test/{case}.out", f"{case}\n")
    for name, source in HALF_LIMIT.items():
        write(name, source.replace("HALF", str(LIMIT_MS // 2)))
    line = f"judge run {' '.join(HALF_LIMIT)} --fresh --all --time-limit {LIMIT_MS}ms"
    cost(f"{line} --case 0")
    # In sessions of their own, or a scheduler that groups by session would treat them as one.
    loops = [
        subprocess.Popen(["sh", "-c", "while kill -0 $PPID; do :; done"], start_new_session=True)
        for _ in range(BUSY_LOOPS)
    ]
    try:
        cost(f"{line} -j{BUSY_LOOPS} --format json > report.json; [ $? -lt 2 ]")
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    with open("report.json") as report:
        submissions = json.load(report)["problems"][0]["submissions"]
    figures = []
    for name, submission in zip(HALF_LIMIT, submissions, strict=True):
        accepted = [case for case in submission["cases"] if case["verdict"] == "AC"]
        late = sum(case["wall_ms"] > WALL_GUARD_MS for case in accepted)
        figures += [
            Figure(f"{name}, accepted", len(accepted), "runs", at_least=RUNS),
            Figure(f"{name}, accepted after the wall guard's time", late, "runs"),
        ]
    return figures


def java() -> list[Figure]:
    """Two right Java solutions against each other, with a JVM for each run and in warm ones."""
    write("a/Sum.java", SUM_JAVA)
    write("b/Sum.java", SUM_JAVA.replace("sum += in.nextInt()", "sum -= -in.nextInt()"))
    write("sum.spec", SPEC)
    line = "judge stress -j2 --fresh a/Sum.java --reference b/Sum.java --spec sum.spec"
    contenders = {
        "judge stress, Java": (3000, ""),
        "judge stress, Java, cold": (50, "--sandbox require"),
    }
    lines = {name: f"{line} --runs {runs} {flags}" for name, (runs, flags) in contenders.items()}
    rates = {name: contenders[name][0] / it.seconds for name, it in race(lines, rounds=3).items()}
    warm, cold = rates.values()
    return [Figure(name, rate, "cases/s") for name, rate in rates.items()] + [
        Figure("Java, faster than a JVM for each run", warm / cold, "x", at_least=15)
    ]
