//! `judge run --watch`

mod files;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use super::options::Format;
use super::reports::Reports;
use super::session::{Exit, Session};
use crate::error::Result;
use crate::judging::RunResult;
use crate::report::Document;
use crate::report::escape::one_line;
use crate::report::style::{DIM, of_verdict, paint};
use crate::store::Store;
use files::{Interest, Watch};

pub struct Rounds<'a> {
    pub session: &'a Session,
    pub solutions: &'a [PathBuf],
    pub reports: &'a Reports,
    /// Judges the named cases, or else all that the command asks for.
    pub judge: &'a dyn Fn(Option<Vec<String>>) -> Document<RunResult>,
}

/// A submission's path, and the case that it failed.
type Failure = (String, String);

impl Rounds<'_> {
    /// Ends only with a signal, or if files cannot be watched.
    pub fn run(&self) -> Exit {
        let mut failures = Vec::new();
        loop {
            if let Err(error) = self.round(&mut failures) {
                return self.session.report::<RunResult>(|_| Err(error));
            }
        }
    }

    fn round(&self, failures: &mut Vec<Failure>) -> Result<()> {
        self.session.progress.forget_warnings();
        let watch = self.watch()?;
        self.retry(failures);
        let document = (self.judge)(None);
        // A round that ran nothing, as after a typing slip, says nothing about the old failures.
        if document
            .body
            .submissions()
            .any(|(_, it)| !it.cases.is_empty())
        {
            let surprises = document
                .body
                .submissions()
                .filter(|(_, it)| it.is_surprise());
            *failures = surprises
                .filter_map(|(_, it)| Some((it.path.clone(), it.deciding_case()?.name.to_string())))
                .collect();
        }
        self.reports.deliver(self.session, document);
        say(&paint(DIM, "watching for changes; Ctrl-C ends it"));
        watch.wait()?;
        let on_screen = io::stdout().is_terminal() && self.session.global.format == Format::Text;
        let _ = io::stderr().write_all(match on_screen && io::stderr().is_terminal() {
            true => b"\x1b[H\x1b[2J",
            false => b"\n",
        });
        Ok(())
    }

    /// Says at once how the last failures fare now. A verdict is that of the first failing case in
    /// suite order, so it has to wait for the whole run, which finds these results stored.
    fn retry(&self, failures: &[Failure]) {
        if failures.is_empty() {
            return;
        }
        let retried = (self.judge)(Some(
            failures.iter().map(|(_, case)| case.clone()).collect(),
        ));
        for (path, name) in failures {
            let submissions = retried
                .body
                .submissions()
                .filter(|(_, it)| it.path == *path);
            let mut cases = submissions.flat_map(|(_, it)| &it.cases);
            if let Some(case) = cases.find(|case| *case.name == **name) {
                let verdict = paint(of_verdict(case.verdict), case.verdict);
                let what = one_line(&format!("{path} on case {name}"));
                say(&format!("{what}, which failed last time: {verdict}"));
            }
        }
    }

    fn watch(&self) -> Result<Watch> {
        let mut interest = Interest::default();
        interest.add(&self.session.global.directory);
        self.solutions.iter().for_each(|path| interest.add(path));
        // The run reports problems that do not load; the cure is then in the folder.
        for problem in self.session.problems().iter().flatten() {
            interest.add_problem(problem);
        }
        self.reports.paths().for_each(|path| interest.ignore(path));
        interest.ignore(Store::open()?.root());
        interest.watch()
    }
}

fn say(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
