//! Puts a sanitizer's report in one line, such as "a.cpp:6: vector index out of range". The report
//! itself leads with a file of the library, and has the solution's own line among many frames.

use std::path::Path;

use super::{Attempt, Harness, Trial};
use judge_exec::program::{Program, Runnable};
use judge_exec::verdict::Verdict;

/// How much of the end of stderr is searched. A stack overflow's report has hundreds of frames, and
/// those of templates are long.
const REPORT_BYTES: usize = 1 << 20;
const ASAN_MARK: &str = "ERROR: AddressSanitizer: ";
const UBSAN_MARK: &str = ": runtime error: ";
/// AddressSanitizer's report ends with a dump of its own bookkeeping, which starts like this.
const DUMP_MARK: &str = "Shadow bytes around the buggy address";

impl Attempt {
    /// If a sanitizer ended the run, puts its finding at the start of the failure's message.
    pub(super) fn lead_with_finding(&mut self, solution: &Runnable) {
        if let Some(failure) = &mut self.failure
            && failure.verdict == Verdict::Re
            && let Some(finding) = finding(&self.stderr.tail_text(REPORT_BYTES), solution)
        {
            failure.message = format!("{finding}\n{}", failure.message);
        }
    }
}

impl Harness<'_> {
    /// What the sanitizers find on an input on which the plain build `solution` of `program` has
    /// crashed. `None` if they find nothing, or cannot be had on this machine. It may wait for a
    /// build, so a rayon task must not call it.
    pub fn sanitized_finding(
        &self,
        program: &Program,
        solution: &Runnable,
        trial: Trial,
    ) -> Option<String> {
        if !solution.can_be_sanitized {
            return None;
        }
        let program = Program {
            sanitize: true,
            standard: Some(solution.standard),
            off_limits: super::programs::off_limits(self.problem, program),
            ..program.clone()
        };
        let built = self.engine.builder.build(&program, &self.problem.languages);
        let sanitized = built.ok()?;
        let attempt = self.attempt(&sanitized, trial, 0).ok()?;
        finding(&attempt.stderr.tail_text(REPORT_BYTES), &sanitized)
    }
}

/// Cuts the dump off a sanitizer's report, so that the end of stderr shows the frames instead.
pub fn drop_sanitizer_dump(stderr: &mut String) {
    if let Some(start) = stderr.rfind(DUMP_MARK) {
        stderr.truncate(start);
    }
}

/// The place and the cause of the fault that a sanitizer reports in `stderr`, if one does.
fn finding(stderr: &str, solution: &Runnable) -> Option<String> {
    let (start, cause) = if let Some(at) = stderr.rfind(ASAN_MARK) {
        (
            at,
            address_fault(&stderr[..at], &stderr[at + ASAN_MARK.len()..]),
        )
    } else {
        let at = stderr.rfind(UBSAN_MARK)?;
        let cause = stderr[at + UBSAN_MARK.len()..].lines().next()?;
        let line_start = stderr[..at].rfind('\n').map_or(0, |end| end + 1);
        (line_start, cause.to_owned())
    };
    // Frames are listed from the innermost, and the first trace is that of the fault itself.
    let mut words = stderr[start..].split_whitespace();
    Some(match words.find_map(|word| own_line(word, solution)) {
        Some(place) => format!("{place}: {cause}"),
        None => cause,
    })
}

/// `a.cpp:6` for a word such as `/work/a.cpp:6:14:`, if that file is one of the solution's.
fn own_line(word: &str, solution: &Runnable) -> Option<String> {
    let mut parts = word.split(':');
    let path = Path::new(parts.next()?);
    let line: u32 = parts.next()?.parse().ok()?;
    let source = solution.sources.iter().find(|it| path.ends_with(it))?;
    Some(format!("{}:{line}", source.file_name()?.display()))
}

/// The cause in a `report` of AddressSanitizer. `before` is what the program had printed by then.
fn address_fault(before: &str, report: &str) -> String {
    let kind = report.split_whitespace().next().unwrap_or_default();
    let access = if report.contains("\nWRITE of size") || report.contains("by a WRITE") {
        "write"
    } else {
        "read"
    };
    match kind {
        "ABRT" => abort_cause(before),
        "FPE" => "division by zero, or a quotient that overflows".to_owned(),
        "SEGV" => format!("{access} through a bad pointer, or at an index far out of range"),
        "stack-overflow" => "stack overflow: endless or deep recursion, or a huge local".to_owned(),
        "heap-use-after-free" => format!("{access} of memory that has been freed ({kind})"),
        _ if kind.contains("-buffer-") => format!("{access} {} ({kind})", overrun(kind, report)),
        _ => report
            .lines()
            .next()
            .unwrap_or(kind)
            .split(" on ")
            .next()
            .unwrap_or(kind)
            .to_owned(),
    }
}

/// Which side of which object an access missed, as in "past the end of the global a".
fn overrun(kind: &str, report: &str) -> String {
    // An address between two globals is described from both. The nearer one is meant.
    let distance = |line: &str| {
        let (_, rest) = line.split_once(" is located ")?;
        rest.split(' ').next()?.parse::<u64>().ok()
    };
    let located = report.lines().filter(|line| distance(line).is_some());
    let line = (report
        .lines()
        .find(|line| line.contains("<== Memory access")))
    .or_else(|| located.min_by_key(|line| distance(line)))
    .unwrap_or_default();
    // The words differ between releases of the sanitizer, and between kinds of memory.
    let says = |signs: [&str; 3]| signs.iter().any(|sign| line.contains(sign));
    let side = if says(["to the right of", "bytes after", "overflows"]) {
        "past the end of"
    } else if says(["to the left of", "bytes before", "underflows"]) {
        "before the start of"
    } else {
        "outside"
    };
    match line.split('\'').nth(1) {
        Some(name) if kind.starts_with("global") => format!("{side} the global {name}"),
        Some(name) => format!("{side} the local {name}"),
        None => format!("{side} an array"),
    }
}

/// Why a program aborted, from the last words that it printed.
fn abort_cause(stderr: &str) -> String {
    let is_sanitizers = |line: &&str| line.starts_with("==") || line.contains("DEADLYSIGNAL");
    let mut lines = stderr.lines().rev().skip_while(is_sanitizers);
    let last = lines.next().unwrap_or_default();
    if let Some((function, test)) = last.split_once(": Assertion ") {
        let test = test.trim_end_matches(" failed.");
        let test = test.get(1..test.len().saturating_sub(1)).unwrap_or(test);
        let is_from_library = function.contains("/include/c++/");
        return match container(function) {
            Some(name) if is_from_library && function.contains("operator[]") => {
                format!("{name} index out of range")
            }
            Some(name) if is_from_library && test.ends_with("empty()") => {
                format!("the {name} is empty")
            }
            _ => format!("the assertion `{test}` failed"),
        };
    }
    let what = last.trim().strip_prefix("what():");
    let thrown = what.and_then(|_| lines.next()).unwrap_or(last);
    match (thrown.split_once("throwing an instance of "), what) {
        (Some((_, name)), Some(what)) => {
            format!("uncaught {}: {}", name.trim_matches('\''), what.trim())
        }
        (Some((_, name)), None) => format!("uncaught {}", name.trim_matches('\'')),
        (None, _) => "the program aborted".to_owned(),
    }
}

/// The container whose method has this signature, going by the first that it names.
fn container(signature: &str) -> Option<&'static str> {
    const NAMES: [&str; 7] = [
        "vector",
        "string",
        "array",
        "deque",
        "priority_queue",
        "queue",
        "stack",
    ];
    let placed = NAMES.map(|name| Some((signature.find(&format!("{name}<"))?, name)));
    Some(placed.into_iter().flatten().min()?.1)
}
