"""The benchmark of `judge grade`."""

from measure import Figure, race, times, write
from workloads import SUM_PY, write_cases

PROBLEMS = ("alpha", "beta", "gamma")
STUDENTS = 300


def grade() -> list[Figure]:
    """300 students on 3 problems, against the same runs under `judge run`."""
    manifest = ""
    for problem in PROBLEMS:
        write_cases(f"cases/{problem}", 4)
        write_cases(f"cases/{problem}/sample", 1)
        manifest += f'[problems.{problem}]\nsubmissions = {{ "class/*/{problem}.py" = "AC" }}\n'
        for student in range(STUDENTS):
            write(f"class/student {student}/{problem}.py", f"# {student} {problem}\n{SUM_PY}")
    write("judge.toml", manifest)
    lines = {
        "judge run": "judge run --fresh -j2 --all",
        "judge grade": "judge grade class --fresh -j2 --csv grades.csv --feedback feedback",
    }
    costs = race(lines, rounds=1)
    run, graded = (it.seconds for it in costs.values())
    return times(costs) + [Figure("grade, time against run", graded / run, "x", at_most=1.2)]
