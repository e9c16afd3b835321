//! A hand-in is a program, as `judge run FOLDER` understands one, and a zero has its reason.

use super::{SMALL_SUM, SUM, columns, course, zipped};
use crate::support::{Folder, checkout, needs};

const MAIN_C: &str = "#include <stdio.h>\n#include \"calc.h\"\nint main() { long a, b; scanf(\"%ld %ld\", &a, &b); printf(\"%ld\\n\", add(a, b)); }";
const CALC_C: &str = "long add(long a, long b) { return a + b; }";
const CALC_H: &str = "long add(long, long);";
const MAIN_PY: &str = "import util\nprint(util.add(input()))";
const UTIL_PY: &str = "def add(line): return sum(map(int, line.split()))";

fn with_class(folder: Folder, files: &[(&str, &str)]) -> Folder {
    for (name, text) in files {
        folder.write(&format!("class/{name}"), text);
    }
    folder
}

/// Every student must earn all the points of `sum`.
#[track_caller]
fn assert_all_right(folder: &Folder, line: &str, students: usize) {
    let rows = columns(folder, line, "sum student notes");
    assert!(
        rows.len() == students && rows.iter().all(|it| it.starts_with("100|")),
        "{rows:#?}"
    );
}

#[test]
fn c_in_several_files() {
    let folder = with_class(
        course(),
        &[
            ("plain/main.c", MAIN_C),
            ("plain/calc.c", CALC_C),
            ("plain/calc.h", CALC_H),
            ("unnamed/hw.c", MAIN_C),
            ("unnamed/calc.c", CALC_C),
            ("unnamed/calc.h", CALC_H),
            ("unnamed/test_calc.c", "int main() {}"),
            ("named/app.c", MAIN_C),
            ("named/sum.c", CALC_C),
            ("named/calc.h", CALC_H),
            ("cmake/src/main.cpp", MAIN_C),
            ("cmake/src/calc.cpp", CALC_C),
            ("cmake/include/calc.h", CALC_H),
            ("cmake/build/CMakeFiles/id.c", "int main() {}"),
            ("cmake/build.sh", "cmake ."),
            ("included/main.c", MAIN_C),
            ("included/calc.c", CALC_C),
            ("included/calc.h", "#include \"calc.c\""),
            ("scratch/sum.c", MAIN_C),
            ("scratch/calc.h", CALC_C),
            ("scratch/old.c", "this is no C"),
        ],
    );
    assert_all_right(&folder, "grade class -p sum", 6);
    folder
        .judge("run class/plain class/unnamed class/named class/included -p sum")
        .exits(0);
}

#[test]
fn each_problem_gets_its_own_files_and_the_shared_helpers() {
    let max = MAIN_C.replace("add(a, b)", "add(a > b ? a : b, 0)");
    let folder = with_class(
        course(),
        &[
            ("flat/sum.c", MAIN_C),
            ("flat/max.c", &max),
            ("flat/calc.c", CALC_C),
            ("flat/calc.h", CALC_H),
            ("nested/sum/app.py", MAIN_PY),
            ("nested/sum/util.py", UTIL_PY),
            ("nested/max/app.py", MAIN_PY),
            ("nested/max/util.py", &UTIL_PY.replace("sum", "max")),
        ],
    );
    assert_eq!(
        columns(&folder, "grade class", "total notes"),
        ["140|", "140|"]
    );
}

#[test]
fn java_projects_with_packages_and_one_main() {
    needs!("javac");
    let app = |class: &str| {
        format!(
            "package app;\nimport util.Calc;\npublic class {class} {{ public static void main(String[] args) {{\n\
         var in = new java.util.Scanner(System.in); System.out.println(Calc.add(in.nextLong(), in.nextLong())); }} }}"
        )
    };
    let calc = "package util;\npublic class Calc { public static long add(long a, long b) { return a + b; } }";
    let folder = with_class(
        course(),
        &[
            ("Ada/src/app/Sum.java", &app("Sum")),
            ("Ada/src/util/Calc.java", calc),
            ("Ben/src/main/app/App.java", &app("App")),
            ("Ben/src/main/util/Calc.java", calc),
            (
                "Ben/src/main/module-info.java",
                "module hw { requires absent; }",
            ),
            (
                "Ben/src/test/CalcTest.java",
                "import org.junit.Test; class CalcTest {}",
            ),
        ],
    );
    assert_all_right(&folder, "grade class -p sum", 2);
}

#[test]
fn canvas_numbers_the_helpers_of_a_second_attempt_too() {
    let folder = with_class(
        course(),
        &[
            ("a_1_11_sum-1.py", MAIN_PY),
            ("a_1_12_util-1.py", UTIL_PY),
            ("b_2_21_main-2.py", MAIN_PY),
            ("b_2_22_util-1.py", UTIL_PY),
            ("c_3_31_hw-1.c", MAIN_C),
            ("c_3_32_calc-1.c", CALC_C),
            ("c_3_33_calc-1.h", CALC_H),
        ],
    );
    assert_all_right(&folder, "grade class -p sum", 3);
}

#[test]
fn an_environment_or_a_test_left_inside_does_no_harm() {
    let own = [
        ("app.py", MAIN_PY.as_bytes()),
        ("util.py", UTIL_PY.as_bytes()),
        ("test_util.py", b"import util"),
        ("env/pyvenv.cfg", b""),
        ("env/bin/activate_this.py", b""),
        ("env/bin/python3@", b"../../../../python3"),
        ("env/lib/site-packages/pip/sum.py", b""),
    ];
    let names = own.map(|(name, _)| format!("Ann/{name}"));
    let mut entries = Vec::from_iter(names.iter().map(|it| &**it).zip(own.map(|it| it.1)));
    let inner = zipped(&own);
    entries.push(("Ben.zip", &inner));
    let folder = course();
    folder.write("all.zip", zipped(&entries));
    assert_eq!(
        columns(&folder, "grade all.zip -p sum", "total notes"),
        ["100|", "100|"]
    );
}

#[test]
fn a_file_with_the_problems_name_may_be_a_module_of_main() {
    let folder = with_class(
        course(),
        &[
            ("a/sum.py", UTIL_PY),
            (
                "a/main.py",
                &MAIN_PY.replace("import util", "import sum as util"),
            ),
            ("b/sum.py", MAIN_PY),
            ("b/util.py", UTIL_PY),
            ("b/main.py", "print('Hi, editor')"),
        ],
    );
    assert_all_right(&folder, "grade class -p sum", 2);
}

fn with_graders(graders: &[(&str, &str)]) -> Folder {
    let folder = course();
    let names = Vec::from_iter(graders.iter().map(|it| it.0));
    folder.write(
        "judge.toml",
        format!(
            "[problems.sum]\nreference = 'reference.sh'\ngraders = {names:?}\n\
        [problems.max]\n"
        ),
    );
    for (name, text) in graders {
        folder.write(name, text);
    }
    folder
}

#[test]
fn the_grader_is_the_entry_point_in_python_and_c() {
    let folder = with_graders(&[
        ("check.py", MAIN_PY),
        ("driver.c", MAIN_C),
        ("driver.cpp", MAIN_C),
        ("calc.h", CALC_H),
    ]);
    let with_main = format!("{CALC_C}\nint main() {{ return 1; }}");
    let folder = with_class(
        folder,
        &[
            ("module/util.py", UTIL_PY),
            ("renamed/my sum.py", UTIL_PY),
            ("starter/hw/util.py", UTIL_PY),
            ("starter/hw/check.py", "print(3)"),
            ("c/calc.c", CALC_C),
            ("c/driver.c", "int main() {}"),
            ("cpp/sum.cpp", &with_main),
        ],
    );
    assert_all_right(&folder, "grade class", 5);
}

#[test]
fn the_grader_is_the_entry_point_in_java() {
    needs!("javac");
    let grader = "public class Check { public static void main(String[] args) {\n\
        var in = new java.util.Scanner(System.in); System.out.println(Calc.add(in.nextLong(), in.nextLong())); } }";
    let calc = "public class Calc { static long add(long a, long b) { return Plus.of(a, b); }\n\
        public static void main(String[] args) { System.out.println(add(1, 1)); } }";
    let folder = with_class(
        with_graders(&[("Check.java", grader)]),
        &[
            ("a/src/Calc.java", calc),
            (
                "a/src/Plus.java",
                "class Plus { static long of(long a, long b) { return a + b; } }",
            ),
            ("a/src/Check.java", grader),
            (
                "b/src/hw/Calc.java",
                &format!("package hw;\n{}", calc.replace("Plus.of(a, b)", "a + b")),
            ),
        ],
    );
    assert_all_right(&folder, "grade class", 2);
}

#[test]
fn a_zero_says_why_and_which_checker_would_have_passed_it() {
    let folder = with_class(
        course(),
        &[
            ("crash/sum.sh", "exit 3"),
            (
                "prompt/sum.py",
                "print(sum(map(int, input('Enter a and b: ').split())))",
            ),
            ("many/sum.sh", "seq 2000; echo 851979"),
        ],
    );
    let rows = columns(
        &folder,
        "grade class -p sum --feedback pages",
        "total notes",
    );
    assert!(
        rows[0].starts_with("0|sum: it fails 5 of 5 cases (5 RE), as on sample: "),
        "{rows:?}"
    );
    let hint = "the checker `tokens:ignore-prompts` would accept";
    assert!(
        !rows[1].contains("checker") && rows[2].starts_with("0|") && rows[2].contains(hint),
        "{rows:?}"
    );
    assert!(folder.read("pages/prompt.html").contains(hint));
    assert_eq!(
        columns(
            &folder,
            "grade class -p sum --checker tokens:ignore-prompts",
            "total"
        ),
        ["0", "0", "100"]
    );
}

#[test]
fn prompts_are_overlooked_but_candidates_are_not() {
    let folder = Folder::with(&[
        ("cases/1.in", "1\n"),
        ("cases/1.ans", "1\n"),
        ("a.sh", "cat"),
    ]);
    let checker = "--checker tokens:ignore-prompts";
    let script = checkout().join("crates/judging/src/compare/compare.py");
    for (answer, output, status) in [
        ("10", "Enter n: 10", 0),
        ("10", "How many?\n1st number (1-9):Second >>> n = 10\n", 0),
        ("YES", "请输入：YES", 0),
        ("12:30", "Time (hh:mm): 12:30", 0),
        ("Max: 7\nMin: 2", "Enter n: Max: 7\nAgain? Min: 2", 0),
        ("Max: 7\nMin: 2", "Min: 7\nMax: 2", 1),
        ("10", "Enter n: 9 10 11", 1),
        ("10", "Try: 9\nTry: 10", 1),
        ("10", "9: 10", 1),
        ("10", "Is it 10?", 1),
        ("YES", "NO YES", 1),
        (">", "> =", 1),
    ] {
        folder.write("ans", answer).write("output", output);
        let own = folder.judge(&format!("check cases/1.in output --answer ans {checker}"));
        let exported = folder.paste(&format!(
            "python3 {script:?} cases/1.in output ans tokens --ignore-prompts"
        ));
        assert_eq!(
            [own.status, exported.status],
            [status; 2],
            "{output}\n{exported}"
        );
    }
}

#[test]
fn samples_earn_points_only_if_asked_or_alone() {
    let folder = with_class(
        course(),
        &[("a/sum.sh", "echo 333"), ("b/sum.sh", SMALL_SUM)],
    );
    assert_eq!(columns(&folder, "grade class -p sum", "total"), ["0", "50"]);
    assert_eq!(
        columns(&folder, "grade class -p sum --score-samples", "total"),
        ["20", "60"]
    );
    folder.paste("rm cases/sum/tiny* cases/sum/hush*").exits(0);
    assert_eq!(
        columns(&folder, "grade class -p sum", "total"),
        ["100", "100"]
    );
}

#[test]
fn a_secret_case_in_no_group_is_an_error() {
    let folder = with_class(course(), &[("a/sum.sh", SUM)]);
    let groups = "groups = [{ name = 'small', where = 'a <= 111', points = 100 }]";
    folder.write(
        "judge.toml",
        format!("[problems.sum]\nspec = 'p.spec'\nreference = 'reference.sh'\n{groups}"),
    );
    folder
        .judge("grade class")
        .exits(2)
        .complains("failing them would cost nothing: hush1");
}

#[test]
fn a_traceback_names_the_students_own_file() {
    let folder = with_class(
        course(),
        &[
            ("a/hw/sum.py", MAIN_PY),
            ("a/hw/util.py", "def add(line): return 1 / 0"),
        ],
    );
    folder
        .judge("grade class -p sum --feedback pages --html report.html")
        .exits(0);
    let page = folder.read("pages/a.html").replace("&quot;", "\"");
    assert!(
        page.contains("File \"sum.py\", line 2") && page.contains("File \"util.py\", line 1"),
        "{page}"
    );
    assert!(!page.contains("judge-cache") && !page.contains("judge-private"));
    assert!(
        folder
            .read("report.html")
            .contains("<td class=\"number\"><b>0</b></td>")
    );
}

#[test]
fn a_file_for_trying_the_function_out_is_not_the_solution() {
    let folder = with_graders(&[("check.py", MAIN_PY), ("driver.c", MAIN_C)]);
    let folder = with_class(
        folder,
        &[
            ("a/homework.py", UTIL_PY),
            ("a/main.py", "import homework\nprint(homework.add('1 1'))"),
            ("b/util.py", UTIL_PY),
            ("b/sum.py", "import util\nprint(util.add('1 1'))"),
            ("c/calc.h", CALC_C),
            ("d/sum.sh", SUM),
        ],
    );
    assert_all_right(&folder, "grade class -p sum", 4);
    assert!(
        folder
            .read("grades.csv")
            .contains("there is no grader for sum.sh")
    );
}

#[test]
fn a_python_package_is_found_from_the_top_of_the_hand_in() {
    let main = MAIN_PY.replace("import util", "from app import util");
    let folder = with_class(
        course(),
        &[("a/app/sum.py", &main), ("a/app/util.py", UTIL_PY)],
    );
    assert_all_right(&folder, "grade class -p sum", 1);
}

#[test]
fn starter_files_and_other_problems_files_are_passed_over_or_named() {
    let folder = with_class(
        course(),
        &[
            ("a/sum.sh", "\n"),
            ("a/homework.sh", SUM),
            ("b/max.sh", "echo 0"),
            ("b/homework.sh", SUM),
            ("c/main.sh", "echo 'Hi, editor'"),
            ("c/homework.sh", SUM),
        ],
    );
    let rows = columns(&folder, "grade class -p sum", "total notes");
    assert_eq!(rows[..2], ["100|", "100|"]);
    assert!(
        rows[2].ends_with("main.sh was taken for the solution, and not homework.sh"),
        "{rows:?}"
    );
}
