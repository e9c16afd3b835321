//! Detects the problem packages of systems that `judge` does not read, by their settings files.
//!
//! Such a package looks like a plain folder of cases. Judged as one, it would lose its limits, its
//! checker and its subtasks, so it is refused.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Overrides, Problem};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result, shown};

/// Files whose name alone identifies a system, each with that system's name.
#[rustfmt::skip]
const TELLING_NAMES: [(&str, &str); 17] = [
    ("init.yml", "DMOJ"), ("problem.conf", "UOJ"), ("problem.cfg", "ejudge"),
    ("serve.cfg", "ejudge"), ("valuer.cfg", "ejudge"), ("subtasks.json", "TPS"),
    ("problem.rbx.yml", "rbx"), ("Settings.cfg", "Themis"), ("handler.yml", "Jutge"),
    ("Content.xml", "Mooshak"), ("description/problem.info", "BOCA"), ("PROBLEM", "Rime"),
    ("TESTSET", "Rime"), ("spj.cc", "HUSTOJ"), ("spj.cpp", "HUSTOJ"), ("spj.c", "HUSTOJ"),
    ("testdata/config.yaml", "Hydro"),
];

/// Files that any project may have. They count only if they hold a setting of a judge.
#[rustfmt::skip]
const COMMON_NAMES: [(&str, &str); 15] = [
    ("config.yaml", "Hydro"), ("config.yml", "sinol or Luogu"), ("data.yml", "SYZOJ"),
    ("info", "QDUOJ"), ("config", "pisek"), ("problem.json", "TPS"),
    ("problem.yml", ANOTHER), ("problem.toml", ANOTHER), ("problem.ini", ANOTHER),
    ("task.yml", ANOTHER), ("task.json", ANOTHER), ("config.json", ANOTHER),
    ("config.toml", ANOTHER), ("config.ini", ANOTHER), ("init.yaml", ANOTHER),
];
const ANOTHER: &str = "another system";

/// A key that sets a limit, a checker or the scoring, in YAML, JSON, TOML or INI.
static JUDGING_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let keys = "time|memory|(time|mem|memory)[_-]?limits?|checker\\w*|interactor|interactive|\
                subtasks|scores?|(test_?)?cases|special_?judge|spj|(in|out)put_?file|out_check";
    Regex::new(&format!("(?i-u)(^|[\\s{{,])\"?({keys})\"?\\s*[:=]")).expect("the pattern is valid")
});
/// How much of a file is searched for such a key, in bytes.
const SEARCHED_BYTES: usize = 64 << 10;

/// Another system's settings file in `folder`, and that system's name.
fn settings_in(folder: &Path) -> Option<(PathBuf, &'static str)> {
    let at = |&(name, system): &(&str, &'static str)| (folder.join(name), system);
    let has_key = |path: &Path| {
        let head = Data::read_raw(path).map(|file| file.head(SEARCHED_BYTES));
        matches!(head, Ok(Ok(head)) if JUDGING_KEY.is_match(&head))
    };
    let mut telling = TELLING_NAMES.iter().map(at);
    let mut common = COMMON_NAMES.iter().map(at);
    let found = telling.find(|(path, _)| path.is_file());
    found.or_else(|| common.find(|(path, _)| path.is_file() && has_key(path)))
}

pub fn is_package(folder: &Path) -> bool {
    settings_in(folder).is_some()
}

/// Fails if `folder` is another system's package.
pub fn refuse_package(folder: &Path) -> Result<()> {
    let Some((file, system)) = settings_in(folder) else {
        return Ok(());
    };
    let error = Error::new(format!(
        "{} has settings of {system}, which judge does not read, and verdicts could be wrong \
         without them",
        shown(&file)
    ));
    Err(error.help("put them in a judge.toml, or give both --checker and --time-limit"))
}

/// Fails if another system's settings lie in `root`, or in a folder between it and a case of
/// `problem`, unless the command line gives both a checker and a time limit in their place.
pub fn refuse(problem: &Problem, root: &Path, flags: &Overrides) -> Result<()> {
    if flags.brings_checker() && flags.time_limit.is_some() {
        return Ok(());
    }
    let mut folders = BTreeSet::from([root]);
    for file in problem.cases.iter().flat_map(|case| case.files()) {
        let above = file.ancestors().skip(1);
        folders.extend(above.take_while(|it| it.starts_with(root)));
    }
    folders.into_iter().try_for_each(refuse_package)
}
