use crate::problem::{InputSource, Overrides, Problem, load};
use judge_exec::error::Result;

fn loaded(body: &str, overrides: &Overrides) -> Result<Problem> {
    let folder = tempfile::tempdir().unwrap();
    let manifest = format!("[problems.p]\n{body}");
    for (path, text) in [
        ("judge.toml", manifest.as_str()),
        ("p.spec", "n\nwhere\n  1 <= n <= 9\n"),
        ("gen.py", ""),
        ("s/a.py", ""),
        ("s/b.py", ""),
        ("s/notes.txt", ""),
        ("cases/p/10.in", ""),
        ("cases/p/2.in", ""),
        ("cases/p/found/1.in", ""),
        ("cases/p/generated/old-1.in", ""),
    ] {
        let text = judge_exec::data::Data::from(text);
        text.save(&folder.path().join(path)).unwrap();
    }
    Ok(load(folder.path(), None, overrides)?.problems.remove(0))
}

fn problem(body: &str) -> Problem {
    loaded(body, &Overrides::default()).unwrap()
}

#[test]
fn the_suite_is_files_then_finds_then_rules() {
    let problem = problem(
        "spec = 'p.spec'
        generate = [
          { name = 'z', where = 'n > 1' },
          { name = 'a', program = 'gen.py', args = '{4,5} {seed}', count = 2 },
        ]",
    );
    let names = Vec::from_iter(problem.cases.iter().map(|case| &*case.name));
    assert_eq!(names.join(" "), "2 10 found/1 z-1 a-1 a-2 a-3 a-4");
    let InputSource::Printed { args, .. } = &problem.cases[6].input else {
        panic!("the case is not printed");
    };
    assert_eq!(args[0], "5");
    assert!(args[1].parse::<i32>().is_ok());
}

#[test]
fn a_path_wins_over_a_glob() {
    let problem = problem(
        "[problems.p.submissions]
        's/b.py' = { expect = ['WA', 'TLE'], flags = ['-O'] }
        's/*' = 'AC'",
    );
    let told = problem.submissions.iter();
    let told = Vec::from_iter(told.map(|it| format!("{} {}", it.name, it.expectation)));
    assert_eq!(told, ["s/b.py WA|TLE", "s/a.py AC"]);
}

#[test]
fn flags_win_over_the_file() {
    let overrides = Overrides {
        memory_limit: Some(7),
        ..Overrides::default()
    };
    let problem = loaded("memory-limit = 64\ntime-limit = 1.5", &overrides).unwrap();
    assert_eq!(problem.limits.memory, 7);
    assert_eq!(problem.limits.time.as_millis(), 1500);
}

#[test]
fn every_mistake_points_at_its_place() {
    for (body, place, words) in [
        ("time-limit = ", (2, 14), "quoted"),
        ("time-limt = '1s'", (2, 1), "did you mean `time-limit`"),
        ("time-limit = 'soon'", (2, 14), "not a time"),
        ("memory-limit = true", (2, 16), "invalid type"),
        ("reference = 'gem.py'", (2, 13), "did you mean `gen.py`"),
        ("reference = { pth = 'gen.py' }", (2, 15), "`path`"),
        ("reference = { bin = 'x' }", (2, 13), "go together"),
        (
            "reference = { path = 'gen.py', language = 'pyton3' }",
            (2, 43),
            "`python3`",
        ),
        ("checker = 'check.cpp'", (2, 11), "does not exist"),
        ("checker-protocol = 'katis'", (2, 20), "`kattis`"),
        ("files.input = '../x'", (2, 15), "plain name"),
        ("submissions.'t/*' = 'AC'", (2, 13), "matches no file"),
        ("submissions.'s/*' = 'OK'", (2, 21), "not a verdict"),
        ("generate = [{ name = 'a' }]", (2, 22), "no description"),
        ("groups = [{ name = 'a' }]", (2, 20), "matches no case"),
        (
            "spec = 'p.spec'\ngenerate = [{ name = 'a' }, { name = 'a' }]",
            (3, 38),
            "two rules",
        ),
        (
            "spec = 'p.spec'\ngenerate = [{ name = 'a', count = 9999999999 }]",
            (3, 35),
            "at most",
        ),
    ] {
        let error = loaded(body, &Overrides::default()).unwrap_err();
        let told = format!("{error} {:?}", error.help);
        assert_eq!(error.line.zip(error.column), Some(place), "{body}: {told}");
        assert!(told.contains(words), "{body}: {told}");
    }
}
