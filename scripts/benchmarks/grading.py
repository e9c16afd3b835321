"""The benchmarks of `judge grade`."""

from measure import Figure, race, times, write
from workloads import SUM_PY, write_cases

PROBLEMS = ("alpha", "beta", "gamma")
STUDENTS = 300
# It starts quickly, so that the time is mostly that of `judge` itself.
SUM_SH = "read n; read -a a; for x in ${a[@]}; do ((s += x)); done; echo $s\n"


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


def roster() -> list[Figure]:
    """Ten times the students, in Moodle's export with its worksheet, on one problem."""
    write_cases("cases/alpha", 1)
    write("judge.toml", "[problems.alpha]\n")
    lines = {}
    for size in (STUDENTS, 10 * STUDENTS):
        rows = ["Identifier,Full name,Grade,Maximum Grade"]
        for student in range(size):
            folder = f"{size}/Student {student}_{student}_assignsubmission_file"
            write(f"{folder}/alpha.sh", f"# {student}\n{SUM_SH}")
            rows.append(f"Participant {student},Student {student},,100")
        write(f"{size}.csv", "\n".join(rows))
        outputs = "--csv grades.csv --gradebook upload.csv --feedback feedback"
        lines[f"{size} students"] = f"judge grade {size} --roster {size}.csv --fresh -j2 {outputs}"
    costs = race(lines, rounds=3)
    few, many = (it.seconds for it in costs.values())
    return times(costs) + [Figure("ten times the students, time", many / few, "x", at_most=12)]
