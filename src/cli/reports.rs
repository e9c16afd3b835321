//! The report files that a command writes beside what it prints.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::options::OutputFormat;
use super::session::{Exit, Report, Session};
use crate::report::{Document, Publish, csv, github, json, junit, markdown};
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// Write a web page that works offline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the JSON report
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write JUnit XML, for GitLab or Jenkins
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write a summary in Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write a sheet for Excel or LibreOffice
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
}

type Writer<T> = fn(&mut dyn Write, &Document<T>) -> io::Result<()>;

impl Reports {
    /// Prints the report of `work` and writes its files, even if the work fails.
    pub fn report<T: Report + Publish>(
        &self,
        session: &Session,
        work: impl FnOnce(&mut Document<T>) -> Result<()>,
    ) -> Exit {
        self.deliver(session, session.document(work))
    }

    /// Writes the files that the flags ask for, prints the report, and returns the exit status.
    pub fn deliver<T: Report + Publish>(
        &self,
        session: &Session,
        mut document: Document<T>,
    ) -> Exit {
        // JSON comes last, so that it tells of any other file that could not be written.
        let files: [(_, Writer<T>); 5] = [
            (&self.html, T::write_page),
            (&self.junit, junit::write),
            (&self.markdown, markdown::write),
            (&self.csv, csv::write),
            (&self.json, json::write),
        ];
        for (path, write) in files {
            let saved = (path.as_ref()).map(|path| save(path, &|out| write(out, &document)));
            document.errors.extend(saved.and_then(Result::err));
        }
        let exit = session.print(&document);
        if github::is_running() {
            tell_github(session, &document);
        }
        exit
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [
            &self.html,
            &self.json,
            &self.junit,
            &self.markdown,
            &self.csv,
        ]
        .into_iter()
        .flatten()
    }
}

/// Saves what `write` produces. A regular file is replaced only once all of it is ready.
pub fn save(path: &Path, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let contents = Data::spool(write).on_path("write", path)?;
    // A link, a device or a pipe, such as /dev/stdout, is to be written through and not replaced.
    if path.symlink_metadata().is_ok_and(|about| !about.is_file()) {
        let through = std::fs::File::create(path).and_then(|mut file| contents.write_to(&mut file));
        return through.on_path("write", path);
    }
    contents.save(path)
}

/// Writes GitHub Actions' annotations and summary. No flag asked for them, so failing only warns.
fn tell_github<T: Publish>(session: &Session, document: &Document<T>) {
    // The runner reads commands from both streams, and JSON must have stdout to itself.
    let out: &mut dyn Write = match session.global.format {
        OutputFormat::Text => &mut io::stdout(),
        OutputFormat::Json => &mut io::stderr(),
    };
    let annotated = github::annotate(out, document);
    let failures = [
        annotated.context("cannot write annotations"),
        github::append_summary(document),
    ];
    for error in failures.into_iter().filter_map(Result::err) {
        session.warn(&error);
    }
}
