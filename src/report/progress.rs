//! What shows on stderr while the work goes on: warnings, and on a terminal, a bar.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;

use super::Severity;
use super::escape::one_line;
use super::terminal::write_error;
use judge_exec::error::Error;
use judge_judging::run::Event;

// The templates for a stage with a known number of steps, and for work with no known end.
const COUNTED: &str = "{spinner:.cyan} {msg} {wide_bar:.cyan/dim} {pos}/{len} {elapsed:.dim}";
const UNCOUNTED: &str = "{spinner:.cyan} {msg}";
// A status is cut to this size, which fits any usual terminal.
const STATUS_LINES: usize = 9;
const STATUS_COLUMNS: usize = 72;

/// Shows progress on stderr, and collects the warnings and the work that was left undone.
pub struct Progress {
    /// Only where stderr is a terminal.
    bar: Option<ProgressBar>,
    warnings: Mutex<Vec<Error>>,
    /// Work that the command needed but had to skip. Any of it rules out exit status 0.
    undone: Mutex<Vec<Error>>,
}

impl Progress {
    /// If `shows_bar` is false, as it is while `-v` logs to stderr, only warnings are shown.
    pub fn new(shows_bar: bool) -> Self {
        Self {
            bar: (shows_bar && io::stderr().is_terminal()).then(ProgressBar::hidden),
            warnings: Mutex::default(),
            undone: Mutex::default(),
        }
    }

    pub fn handle(&self, event: Event) {
        match event {
            Event::Warning(warning) => self.warn(warning),
            Event::Undone(what) => {
                let mut undone = self.undone.lock();
                if !undone.contains(what) {
                    undone.push(what.clone());
                }
            }
            Event::Stage {
                problem,
                activity,
                steps,
            } => {
                let Some(bar) = &self.bar else { return };
                show(bar, COUNTED, one_line(&format!("{problem}: {activity}")));
                bar.reset();
                bar.set_length(steps);
            }
            Event::Advanced(steps) => {
                if let Some(bar) = &self.bar {
                    bar.inc(steps);
                }
            }
        }
    }

    /// Shows a few lines in place of the bar, for work whose end is not known.
    pub fn status(&self, text: &str) {
        if let Some(bar) = &self.bar {
            let cut = |line| String::from_iter(one_line(line).chars().take(STATUS_COLUMNS));
            let lines = Vec::from_iter(text.lines().take(STATUS_LINES).map(cut));
            show(bar, UNCOUNTED, lines.join("\n  │ "));
        }
    }

    /// Clears the bar. A later stage brings it back.
    pub fn finish(&self) {
        if let Some(bar) = &self.bar {
            bar.disable_steady_tick();
            bar.finish_and_clear();
            bar.set_draw_target(ProgressDrawTarget::hidden());
            bar.reset();
        }
    }

    /// Each distinct warning so far.
    pub fn warnings(&self) -> Vec<Error> {
        self.warnings.lock().clone()
    }

    pub fn has_undone(&self) -> bool {
        !self.undone.lock().is_empty()
    }

    /// The work that was left undone since the last call.
    pub fn take_undone(&self) -> Vec<Error> {
        std::mem::take(&mut self.undone.lock())
    }

    /// Lets each warning be shown once more.
    pub fn forget_warnings(&self) {
        self.warnings.lock().clear();
    }

    fn warn(&self, warning: &Error) {
        let mut warnings = self.warnings.lock();
        if warnings.contains(warning) {
            return;
        }
        warnings.push(warning.clone());
        // A closed stderr is no reason to stop judging.
        let write = || {
            let mut text = Vec::new();
            let _ = write_error(&mut text, warning, Severity::Warning)
                .and_then(|()| anstream::stderr().write_all(&text));
        };
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.finish();
    }
}

fn show(bar: &ProgressBar, template: &str, message: String) {
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("━╸─"));
    }
    bar.set_message(message);
    if bar.is_hidden() {
        bar.set_draw_target(ProgressDrawTarget::stderr());
        bar.enable_steady_tick(Duration::from_millis(100));
    }
}
