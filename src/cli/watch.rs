//! `judge run --watch`: judges the solutions again whenever a file that matters is saved.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use super::options::OutputFormat;
use super::reports::Reports;
use super::session::{Exit, Session};
use crate::report::Document;
use crate::report::escape::one_line;
use crate::report::style::{DIM, of_verdict, paint};
use judge_exec::error::Result;
use judge_exec::store::Store;
use judge_judging::run::RunResult;
use judge_judging::run::watch::{Watch, WatchList};

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// What the loop needs. A *round* is one run of `judge`, and the wait for the next save.
pub struct Rounds<'a> {
    pub session: &'a Session,
    pub solutions: &'a [PathBuf],
    pub reports: &'a Reports,
    pub judge: &'a dyn Fn() -> Document<RunResult>,
    /// Judges only the named cases.
    pub judge_cases: &'a dyn Fn(Vec<String>) -> Document<RunResult>,
}

/// A submission's path, and the case that it failed.
type FailedCase = (String, String);

impl Rounds<'_> {
    /// Ends only with a signal, or if files cannot be watched.
    pub fn run(&self) -> Exit {
        let mut failures = Vec::new();
        loop {
            if let Err(error) = self.round(&mut failures) {
                let document = self.session.document::<RunResult>(|_| Err(error));
                return self.session.print(&document);
            }
        }
    }

    fn round(&self, failures: &mut Vec<FailedCase>) -> Result<()> {
        self.session.progress.forget_warnings();
        let watch = self.watch()?;
        self.retry(failures);
        let document = (self.judge)();
        // A round that ran no case, as after a compile error, leaves the old failures on the list.
        let submissions = || document.body.submissions().map(|(_, it)| it);
        if submissions().any(|it| !it.cases.is_empty()) {
            *failures = (submissions().filter(|it| it.is_surprise()))
                .filter_map(|it| Some((it.path.clone(), it.deciding_case()?.name.to_string())))
                .collect();
        }
        self.reports.deliver(self.session, document);
        say(&paint(DIM, "watching for changes; Ctrl-C ends it"));
        watch.wait()?;
        let is_on_screen = io::stdout().is_terminal()
            && io::stderr().is_terminal()
            && self.session.global.format == OutputFormat::Text;
        let separator = if is_on_screen { CLEAR_SCREEN } else { "\n" };
        let _ = io::stderr().write_all(separator.as_bytes());
        Ok(())
    }

    /// Runs the cases that failed last time, and prints their verdicts at once. The whole run
    /// that follows reuses these results.
    fn retry(&self, failures: &[FailedCase]) {
        if failures.is_empty() {
            return;
        }
        let retried = (self.judge_cases)(failures.iter().map(|(_, case)| case.clone()).collect());
        for (path, name) in failures {
            let own = (retried.body.submissions()).filter(|(_, it)| it.path == *path);
            let mut cases = own.flat_map(|(_, it)| &it.cases);
            if let Some(case) = cases.find(|case| *case.name == **name) {
                let verdict = paint(of_verdict(case.verdict), case.verdict);
                let what = one_line(&format!("{path} on case {name}"));
                say(&format!("{what}, which failed last time: {verdict}"));
            }
        }
    }

    /// Starts to watch the problems and solutions, but not the reports and the cache that we write.
    fn watch(&self) -> Result<Watch> {
        let mut list = WatchList::default();
        list.add(&self.session.global.directory);
        self.solutions.iter().for_each(|path| list.add(path));
        // A problem that fails to load is reported by the run. Its fix will show in the folder
        // above.
        for problem in self.session.problems().iter().flatten() {
            list.add_problem(problem);
        }
        self.reports.paths().for_each(|path| list.ignore(path));
        list.ignore(Store::open()?.root());
        list.watch()
    }
}

fn say(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
