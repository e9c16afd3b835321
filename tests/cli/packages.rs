//! Polygon, Library Checker and CMS packages, contests, and groups in `judge.toml`.

use sha2::{Digest, Sha256};

use crate::interaction::DOUBLER;
use crate::kattis::{SMALL_ONLY, scores};
use crate::support::Folder;
use crate::support::needs;

const POLYGON: &str = r#"<problem>
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>2000</time-limit> <memory-limit>268435456</memory-limit>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" group="small" points="10"/>
        <test method="generated" cmd="many" from-file="2" group="small" points="20"/>
        <test method="generated" cmd="one 50" group="large" points="1"/>
        <test method="generated" cmd="one 4" group="late" points="5"/>
      </tests>
      <groups>
        <group name="small" points-policy="each-test"/>
        <group name="large" points="65" points-policy="complete-group"/>
        <group name="late" points-policy="complete-group">
          <dependencies><dependency group="large"/></dependencies>
        </group>
      </groups>
    </testset>
  </judging>
  <files><executables>
    <executable><source path="files/one.sh"/></executable>
    <executable><source path="files/many.sh"/></executable>
  </executables></files>
  <assets>
    <checker name="std::ncmp.cpp"><source path="files/check.cpp" type="cpp.g++17"/></checker>
    <validators><validator><source path="files/valid.sh"/></validator></validators>
    <solutions>
      <solution tag="main"><source path="solutions/right.sh"/></solution>
      <solution tag="wrong-answer"><source path="solutions/small.sh"/></solution>
      <solution tag="do-not-run"><source path="solutions/gone.sh"/></solution>
    </solutions>
  </assets>
</problem>"#;

pub fn polygon() -> Folder {
    let validator = r#"read -r n; [ "$n" -lt 10 ] || [ "$*" = '--testset tests --group large' ]"#;
    Folder::with(&[
        ("p/problem.xml", POLYGON),
        ("p/tests/01", "1\r\n"),
        ("p/files/one.sh", "echo $1"),
        ("p/files/many.sh", "echo 99 >1; echo 3 >02"),
        ("p/files/valid.sh", validator),
        ("p/solutions/right.sh", DOUBLER),
        ("p/solutions/small.sh", SMALL_ONLY),
    ])
}

#[test]
fn a_standard_polygon_package_is_completed_and_scored() {
    let folder = polygon();
    let ran = folder.json("run -C p").exits(0);
    assert_eq!(ran.verdicts(), ["AC", "WA"]);
    assert_eq!(scores(&ran), [100.0, 30.0]);
    assert!(!folder.path("p/tests/02").exists());
}

#[test]
fn a_missing_checker_or_testlib_is_named() {
    let folder = polygon();
    folder.write("p/problem.xml", POLYGON.replace("std::ncmp.cpp", "own"));
    folder
        .judge("run -C p")
        .exits(2)
        .complains("check.cpp is missing");
    folder.write("p/files/check.cpp", "#include \"testlib.h\"\nint main() {}");
    folder.judge("run -C p").exits(2).complains("put testlib.h");
}

#[test]
fn a_folder_of_packages_is_a_contest() {
    let folder = polygon();
    folder
        .write("q/problem.yaml", "limits: {time_limit: 2}")
        .write("q/data/secret/1.in", "1\n")
        .write("q/data/secret/1.ans", "2\n")
        .write("q/submissions/accepted/a.sh", DOUBLER);
    assert_eq!(folder.json("run").exits(0).verdicts(), ["AC", "WA", "AC"]);
    assert_eq!(folder.json("run -p q").verdicts(), ["AC"]);
    folder.judge("run -p r").exits(2).complains("p, q");

    folder.write("p/problem.xml", "<problem");
    let ran = folder.json("run").exits(2).complains("problem.xml");
    assert_eq!(ran.verdicts(), ["AC"]);
}

#[test]
fn library_checker_cases_must_match_their_hashes() {
    let info = "timelimit = 2
        tests = [{ name = 'example.in', number = 1 }, { name = 'step.cpp', number = 1 }]
        solutions = [{ name = 'half.cpp', function = true, expect = 'WA' }]
        params = { BASE = 7 }";
    let program = |body: &str| format!("#include <cstdio>\n{body}");
    let reading = |call| {
        program(&format!(
            r#"int f(int); int main() {{ int n; scanf("%d", &n); printf("%d\n", {call}); }}"#
        ))
    };
    let generator = "#include \"../params.h\"\n#include \"testlib.h\"\n\
                     int main(int, char** v) { printf(\"%lld\\n\", BASE + STEP * (*v[1] - '0')); }";
    let hashes = |last: &str| {
        let files = [
            ("example_00.in", "1\n"),
            ("example_00.out", "2\n"),
            ("step_00.in", "7\n"),
            ("step_00.out", last),
        ];
        let hex =
            |text| String::from_iter(Sha256::digest(text).iter().map(|it| format!("{it:02x}")));
        let entries = files.map(|(name, text)| (name.to_owned(), hex(text).into()));
        serde_json::Value::Object(entries.into_iter().collect()).to_string()
    };
    let folder = Folder::with(&[
        ("common/testlib.h", "#define STEP 3\n"),
        (
            "math/p/info.toml",
            &format!("checker = 'check.sh'\nverifier = 'valid.sh'\n{info}"),
        ),
        (
            "math/p/check.sh",
            r#"[ "$(cat "$2")" = "$(cat "$3")" ] || exit 3"#,
        ),
        ("math/p/valid.sh", "exit 0"),
        ("math/p/gen/example_00.in", "1\n"),
        ("math/p/gen/step.cpp", &program(generator)),
        ("math/p/sol/correct.cpp", &reading("2 * n")),
        ("math/p/sol/half.cpp", "int f(int n) { return n / 2; }"),
        ("math/p/grader/grader.cpp", &reading("f(n)")),
        ("math/p/hash.json", &hashes("14\n")),
    ]);
    assert_eq!(
        folder.json("run -C math/p").exits(0).verdicts(),
        ["AC", "WA"]
    );
    assert!(!folder.path("math/p/params.h").exists());
    folder.write("math/p/hash.json", hashes("15\n"));
    let ran = folder.judge("run -C math/p").exits(2);
    ran.complains("step_00.out does not match hash.json");
}

#[test]
fn a_cms_task_has_subtasks_named_files_and_partial_credit() {
    let checker = r#"[ "$(cat "$2")" = "$(cat "$3")" ] && echo 1.0 || echo 0.5"#;
    let folder = Folder::with(&[
        ("task.yaml", "time_limit: 2\nmemory_limit: 256\n"),
        (
            "gen/GEN",
            "# ST: 40\n#COPY: gen/first\n2 # small\n\n#ST: 60\n50\n",
        ),
        ("gen/first", "1\n"),
        ("gen/generator.sh", "echo $1"),
        ("check/checker.sh", checker),
        (
            "sol/small.sh",
            "read -r n <input.txt; echo $((2 * n % 20)) >output.txt",
        ),
        (
            "sol/solution.sh",
            "read -r n <input.txt; echo $((2 * n)) >output.txt",
        ),
    ]);
    assert_eq!(scores(&folder.json("run").exits(0)), [70.0, 100.0]);
    folder.write("check/manager.cpp", "");
    folder.judge("run").exits(2).complains("communication");
}

#[test]
fn task_makers_subtasks_depend_on_each_other_and_solutions_say_what_they_get() {
    let plan =
        "#ST: 30\n#STNAME: small\n#STDEP: large\n2\n#ST: 60\n#STNAME: large\n50\n#ST: 10\n3\n";
    let small = |checks: &str| format!("# @check-accepted: {checks}\n{SMALL_ONLY}");
    let folder = Folder::with(&[
        ("task.yaml.orig", "time_limit: 2\n"),
        ("gen/GEN", plan),
        ("gen/generator.sh", "echo $1"),
        (
            "sol/small.sh",
            &small("sub*\n# @check-wrong-answer: small large"),
        ),
        ("sol/solution.sh", DOUBLER),
    ]);
    assert_eq!(scores(&folder.json("run").exits(0)), [10.0, 100.0]);
    folder.write("sol/small.sh", small("*"));
    folder
        .judge("run")
        .exits(1)
        .prints("where only AC is permitted");
    folder.write("gen/GEN", plan.replace("DEP: large", "DEP: larg"));
    folder
        .judge("run")
        .exits(2)
        .complains("did you mean `large`?");
    folder.write("gen/cases.gen", "");
    folder.judge("run").exits(2).complains("cases.gen");
}

#[test]
fn a_cms_grader_imports_the_solution_by_the_tasks_name() {
    needs!("fpc");
    let unit = "unit twice; interface function f(n: longint): longint;
        implementation function f(n: longint): longint; begin f := 2 * n end; end.";
    let folder = Folder::with(&[
        (
            "task.yaml",
            "name: twice\ntime_limit: 2\ninfile: ''\noutfile: ''\n",
        ),
        ("input/input0.txt", "4\n"),
        ("output/output0.txt", "8\n"),
        (
            "sol/grader.py",
            "import twice\nprint(twice.f(int(input())))",
        ),
        ("sol/a.py", "def f(n): return 2 * n"),
        (
            "sol/grader.pas",
            "uses twice; var n: longint; begin readln(n); writeln(f(n)) end.",
        ),
        ("sol/b.pas", unit),
    ]);
    assert_eq!(folder.json("run").verdicts(), ["AC", "AC"]);
}

#[test]
fn a_judge_toml_with_only_waivers_and_languages_adds_to_a_package() {
    let folder = Folder::with(&[
        ("problem.yaml", "limits:\n  time_limit: 1\n"),
        ("submissions/accepted/a.sh", DOUBLER),
    ]);
    for case in ["1", "2"] {
        folder.write(&format!("data/secret/{case}.in"), "4\n");
        folder.write(&format!("data/secret/{case}.ans"), "8\n");
    }
    folder.judge("audit --only inputs --strict").exits(1);
    let notes =
        "[problems.p.waive]\n'duplicate:*' = 'meant'\n[languages.bash]\ntime-multiplier = 3";
    folder.write("judge.toml", notes);
    folder.judge("audit --only inputs --strict").exits(0);
    let submission = &folder.json("run").exits(0).submissions()[0];
    assert_eq!(submission["time_limit_ms"], 3000.0);
}

#[test]
fn a_plain_folder_needs_no_settings() {
    for [input, answer] in [
        ["test/sample-1.in", "test/sample-1.out"],
        ["I.1", "O.1"],
        ["input/input0.txt", "output/output0.txt"],
    ] {
        let folder = Folder::with(&[(input, "50\n"), (answer, "100\n"), ("a.out", "")]);
        folder.write("a.sh", DOUBLER).write("b.sh", SMALL_ONLY);
        assert_eq!(folder.json("run a.sh b.sh").verdicts(), ["AC", "WA"]);
    }
}

pub fn grouped() -> Folder {
    let manifest = "[problems.p]
        spec = 'p.spec'
        reference = 'right.sh'
        generate = [
          { name = 'small', where = 'n < 10', count = 3 },
          { name = 'large', where = 'n >= 10', count = 3 },
        ]
        groups = [
          { name = 'small', points = 10, scoring = 'sum' },
          { name = 'large', points = 90, requires = ['small'] },
        ]
        submissions.'small.sh' = { score = 10, groups = { small = 'AC', large = 'WA' } }";
    Folder::with(&[
        ("judge.toml", manifest),
        ("p.spec", "n\nwhere\n  1 <= n <= 99\n"),
        ("right.sh", DOUBLER),
        ("small.sh", SMALL_ONLY),
    ])
}

#[test]
fn judging_stops_once_the_score_is_decided() {
    let folder = grouped();
    assert_eq!(scores(&folder.json("run").exits(0)), [10.0]);
    let cases_run = |solution| {
        let ran = folder.write("a.sh", solution).json("run a.sh").exits(1);
        ran.submissions()[0]["cases"].as_array().unwrap().len()
    };
    assert_eq!(cases_run(SMALL_ONLY), 4);
    assert_eq!(cases_run("echo 0"), 3);
}

#[test]
fn a_copy_of_the_answer_is_exactly_right() {
    for text in ["1 2", "1 2\r\n"] {
        let folder = Folder::with(&[
            ("in", ""),
            ("answer", text),
            ("copy", text),
            ("other", "1 2 "),
        ]);
        folder
            .judge("check in copy --answer answer --checker exact")
            .exits(0);
        folder
            .judge("check in other --answer answer --checker exact")
            .exits(1);
    }
}
