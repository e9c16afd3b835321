//! A solution imports its own helpers, and neither other programs nor the user's other files.

use std::os::unix::fs::symlink;

use super::{assert_says, problem};
use crate::support::{Folder, Ran};

const PRINT_K: &str = "#include <stdio.h>\nint main(void) { printf(\"%d\", K); }\n";

fn declared_problem() -> Folder {
    let folder = problem();
    let manifest = "[problems.p]\ncases = 'cases'\nreference = 'best.py'\nspec = 'in.spec'\n\
                    validators = ['valid.py']\nsubmissions = { 'good.py' = 'AC', 'good.c' = 'AC' }";
    folder.write("judge.toml", manifest);
    folder.write("in.spec", "a b\nwhere\n  1 <= a, b <= 9\n");
    folder.write("best.py", "print(sum(map(int, input().split())))");
    folder
        .write("good.py", "print(3)")
        .write("valid.py", "K = 3");
    folder.write("good.c", format!("#define K 3\n{PRINT_K}"));
    folder
}

#[test]
fn no_solution_imports_the_reference_or_another_program() {
    let folder = declared_problem();
    folder
        .write("a.py", "import best")
        .write("b.py", "import good");
    folder.write("c.py", "import valid\nprint(valid.K)");
    folder.write("d.c", "#include \"good.c\"");
    folder.write("linked/main.py", "import part");
    symlink("../best.py", folder.path("linked/part.py")).unwrap();
    let run = folder.json("run a.py b.py c.py 'python3 a.py' linked d.c");
    assert_eq!(run.verdicts(), ["RE", "RE", "RE", "RE", "RE", "CE"]);
    assert_says(&run.submissions()[0]["cases"][0], "cannot import best.py");
    assert_says(&run.submissions()[5], "cannot import good.c");

    folder
        .json("run a.py --reference good.py")
        .deciding_case("RE");
    let on_path = "PYTHONPATH=$PWD judge run deep/e.py --format json";
    folder
        .write("deep/e.py", "import best")
        .paste(on_path)
        .deciding_case("RE");
    folder.judge("stress a.py --runs 5").exits(1).prints("RE");
}

#[test]
fn a_helper_may_be_shared_with_the_reference() {
    let folder = declared_problem();
    folder.write("adding.py", "print(sum(map(int, input().split())))");
    folder
        .write("best.py", "import valid, adding")
        .write("a.py", "import adding");
    assert_eq!(folder.json("run a.py best.py").verdicts(), ["AC"; 2]);
}

#[test]
fn the_users_other_sources_are_out_of_reach_unless_allowed() {
    let folder = problem();
    let other = Folder::with(&[("k.h", "#define K 3\n"), ("private.py", "print(3)")]);
    let name = other.root().file_name().unwrap().display();
    folder.write("a.c", format!("#include \"../{name}/k.h\"\n{PRINT_K}"));
    folder.write(
        "b.c",
        format!("#include {:?}\n{PRINT_K}", other.path("k.h")),
    );
    let append = format!("sys.path.append(os.path.dirname(__file__) + '/../{name}')");
    folder.write("c.py", format!("import os, sys\n{append}\nimport private"));
    let run = folder.json("run a.c b.c c.py");
    assert_eq!(run.verdicts(), ["CE", "CE", "RE"]);
    assert_says(&run.submissions()[0], "--allow-read");
    let line = format!("run a.c b.c c.py --allow-read {}", other.root().display());
    assert_eq!(folder.json(&line).verdicts(), ["AC"; 3]);
}

#[test]
fn helpers_above_the_problem_work_in_a_repository_and_headers_without_one() {
    let folder = Folder::with(&[
        ("round/a/cases/1.in", "1 2\n"),
        ("round/a/cases/1.ans", "3\n"),
        ("lib/k.h", "#define K 3\n"),
        ("lib/three.py", "print(3)"),
    ]);
    folder.write(
        "round/a/a.c",
        format!("#include \"../../lib/k.h\"\n{PRINT_K}"),
    );
    let append = "sys.path.append(os.path.dirname(__file__) + '/../../lib')";
    folder.write(
        "round/a/a.py",
        format!("import os, sys\n{append}\nimport three"),
    );
    let verdicts = || {
        folder
            .paste("cd round/a; judge run a.c a.py --format json")
            .verdicts()
    };
    assert_eq!(verdicts(), ["AC", "RE"]);
    folder.write(".git/HEAD", "");
    assert_eq!(verdicts(), ["AC", "AC"]);
}

#[test]
fn a_virtual_environment_does_not_open_the_folder_that_it_was_made_in() {
    let folder = Folder::with(&[
        ("course/hw/cases/1.in", "1 2\n"),
        ("course/hw/cases/1.ans", "3\n"),
        ("course/marks.csv", "3"),
        ("course/lib/marks.py", "3"),
    ]);
    let venv = ["-m", "venv", "--without-pip", "course"];
    Ran::of(folder.program("python3").args(venv)).exits(0);
    folder
        .paste("echo 'print(3)' > $(echo course/lib/*/site-packages)/three.py")
        .exits(0);
    folder.write("fair.py", "import three");
    for (name, file) in [
        ("a.py", "course/marks.csv"),
        ("b.py", "course/lib/marks.py"),
    ] {
        folder.write(name, format!("print(open({:?}).read())", folder.path(file)));
    }
    let line = "PATH=$PWD/course/bin:$PATH judge run -C course/hw fair.py a.py b.py --format json";
    assert_eq!(folder.paste(line).verdicts(), ["AC", "RE", "RE"]);
}

#[test]
fn a_link_to_an_interpreter_does_not_open_the_folder_above_it() {
    let (folder, course) = (problem(), Folder::with(&[("marks", "3"), ("lib/x", "")]));
    course
        .paste("mkdir bin && ln -s \"$(command -v bash)\" bin/bash")
        .exits(0);
    folder.write("a.sh", format!("cat {:?}", course.path("marks")));
    let line = format!(
        "PATH={:?}:$PATH judge run a.sh --format json",
        course.path("bin")
    );
    assert_says(
        &folder.paste(&line).deciding_case("RE"),
        "isolation forbids",
    );
}
