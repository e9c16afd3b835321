//! The grader is the entry point and the solution is what it imports, whatever either is called.

use super::problem;
use crate::support::{Folder, needs};

fn with_graders(graders: &[(&str, &str)], settings: &str) -> Folder {
    let folder = problem();
    for (name, source) in graders {
        folder.write(&format!("jury/{name}"), source);
    }
    let names = Vec::from_iter(graders.iter().map(|(name, _)| format!("jury/{name}")));
    let manifest = format!("[problems.p]\ncases = 'cases'\ngraders = {names:?}\n{settings}");
    folder.write("judge.toml", manifest);
    folder
}

const ADD: &str = "def add(a, b): return a + b\n";
const SUBTRACT: &str = "def add(a, b): return a - b\n";

#[test]
fn a_python_grader_imports_the_submission_and_not_the_reference_beside_it() {
    let source =
        "import sys\nfrom adder import add\nprint(add(*map(int, sys.stdin.read().split())))";
    for grader in ["main.py", "driver.py"] {
        let folder = with_graders(&[(grader, source)], "reference = 's/adder.py'");
        folder
            .write("s/adder.py", ADD)
            .write("s/wrong.py", SUBTRACT);
        folder.write(
            "s/right.py",
            format!("{ADD}if __name__ == '__main__': print(0)"),
        );
        folder
            .write("s/sys.py", ADD)
            .write(&format!("s/{grader}"), ADD);
        folder.write("s/two/mine.py", "from part import add");
        folder.write("s/two/part.py", ADD);
        let line = format!("run s/wrong.py s/right.py s/sys.py s/{grader} s/two");
        assert_eq!(
            folder.json(&line).verdicts(),
            ["WA", "AC", "AC", "AC", "AC"]
        );
    }
}

#[test]
fn a_library_among_the_graders_is_not_started() {
    let library = ("lib.py", "import math\ndef three(): return math.isqrt(9)");
    let folder = with_graders(&[library], "");
    folder.write("a.py", "import lib\nprint(lib.three())");
    folder.write("b.py", "print(3)");
    assert_eq!(folder.json("run a.py b.py").verdicts(), ["AC"; 2]);

    let grader = "import lib, task\nprint(task.add(lib.three(), 0))";
    let folder = with_graders(&[library, ("run_it.py", grader)], "");
    folder
        .write("a.py", ADD)
        .json("run a.py")
        .deciding_case("AC");
}

#[test]
fn a_grader_that_could_mean_several_modules_is_an_error() {
    let folder = with_graders(&[("grader.py", "import first, second")], "");
    let run = folder.write("a.py", ADD).judge("run a.py").exits(2);
    run.complains("the grader imports first.py, second.py");
}

#[test]
fn a_c_graders_main_wins_over_the_solutions_own() {
    let own_main = "int add(int a, int b) { return a + b; }\nint main() { return 7; }";
    let main = "#include <stdio.h>\nint main() { printf(\"%d\", add(1, 2)); }";
    for extension in ["c", "cpp"] {
        let linked = format!("int add(int, int);\n{main}");
        let including = format!("#include \"best.{extension}\"\n{main}");
        for source in [linked, including] {
            let grader = format!("driver.{extension}");
            let reference = format!("reference = 'best.{extension}'");
            let folder = with_graders(&[(&grader, &source)], &reference);
            folder.write(&format!("best.{extension}"), own_main);
            folder.write(&grader, own_main);
            folder.write(&format!("wrong.{extension}"), own_main.replace('+', "-"));
            let run = folder.json(&format!("run {grader} wrong.{extension}"));
            assert_eq!(run.verdicts(), ["AC", "WA"], "{source}\n{run}");
        }
    }
}

#[test]
fn a_java_graders_main_wins_over_the_solutions_own() {
    needs!("javac");
    let main = "public static void main(String[] a)";
    let grader = format!("class Driver {{ {main} {{ System.out.print(Adder.add(1, 2)); }} }}");
    let folder = with_graders(&[("Main.java", &grader)], "time-limit = '10s'");
    let add = "static int add(int a, int b) { return a + b; }";
    let solution = format!("public class Adder {{ {add} {main} {{ System.out.print(0); }} }}");
    folder.write("Adder.java", &solution);
    folder.write("other/Main.java", &solution);
    let run = folder.json("run Adder.java other/Main.java");
    assert_eq!(run.verdicts(), ["AC"; 2], "{run}");
}

#[test]
fn graders_in_rust_pascal_and_javascript_import_the_submission() {
    needs!("fpc", "node");
    let graders = [
        ("g.rs", "mod task;\nfn main() { print!(\"{}\", task::K) }"),
        ("g.pas", "uses task; begin write(K) end."),
        ("g.js", "console.log(String(require('./task')))"),
    ];
    let folder = with_graders(&graders, "time-limit = '10s'");
    folder.write("a.rs", "pub const K: u8 = 3;");
    folder.write(
        "a.pas",
        "unit task; interface const K = 3; implementation end.",
    );
    folder.write("a.js", "module.exports = 3");
    let run = folder.json("run a.rs a.pas a.js");
    assert_eq!(run.verdicts(), ["AC"; 3], "{run}");
}

#[test]
fn a_python_grader_that_would_not_run_is_an_error() {
    let source = "from numbers import add\nprint(add(*map(int, input().split())))";
    let folder = with_graders(&[("grader.py", source)], "");
    let run = folder.write("a.py", "print(3)").judge("run a.py").exits(2);
    run.complains("the grader grader.py would not run");
    let run = folder.write("numbers.py", ADD).json("run numbers.py");
    run.deciding_case("AC");
}
