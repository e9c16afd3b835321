//! Building, running, measuring and judging.

mod building;
mod caching;
mod commands;
mod differential;
mod generating;
mod imports;
mod in_place;
mod isolation;
mod killing;
mod languages;
mod limits;
mod machine;
mod reading;
mod warm;

use crate::support::{Folder, Ran};

const SUM_PY: &str = "print(sum(map(int, input().split())))\n";
/// The statements that solve the sum problem in C.
const SOLVE: &str =
    r#"long a, b; if (scanf("%ld %ld", &a, &b) != 2) return 9; printf("%ld\n", a + b);"#;

/// A folder with one case of "add two numbers".
fn sum_problem() -> Folder {
    Folder::with(&[("cases/1.in", "1 2\n"), ("cases/1.ans", "3\n")])
}

/// A C program whose `main` has the given body.
fn c(body: &str) -> String {
    let headers =
        "assert errno fcntl pthread signal stdio stdlib string time unistd sys/stat sys/wait";
    let includes = headers
        .split(' ')
        .map(|header| format!("#include <{header}.h>\n"));
    format!(
        "#define _GNU_SOURCE\n{}int main(void) {{\n{body}\n}}\n",
        String::from_iter(includes)
    )
}

/// Judges one source on the sum problem.
fn judge_source(name: &str, source: impl AsRef<[u8]>, flags: &str) -> Ran {
    sum_problem()
        .write(name, source)
        .json(&format!("run {name} --fresh {flags}"))
}

fn judge_c(body: &str, flags: &str) -> Ran {
    judge_source("a.c", c(body), flags)
}

#[track_caller]
fn assert_says(case: &serde_json::Value, part: &str) {
    assert!(
        case["message"].as_str().unwrap().contains(part),
        "no `{part}` in {case}"
    );
}
