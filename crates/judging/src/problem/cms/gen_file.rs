//! Reads `gen/GEN`, the list of test cases in a task for the contest system CMS. Each line has the
//! generator's arguments for one case. Some comments are directives: `#ST: 20` opens a subtask of
//! 20 points, `#STNAME:` names it, `#STDEP:` adds the cases of other subtasks to it, and `#COPY:`
//! takes a file as a case.

use std::path::Path;

use super::plan::{CasePlan, NamedCases, PlannedCase, PlannedSubtask, cases_with_included};
use super::validation::INPUT_FILE;
use crate::problem::settings::unknown;
use crate::problem::values;
use judge_exec::data::read_document;
use judge_exec::error::{Error, Result};

const DIRECTIVES: [&str; 4] = ["ST", "COPY", "STNAME", "STDEP"];

pub fn read(path: &Path) -> Result<CasePlan> {
    let mut plan = CasePlan::default();
    let mut subtasks = Vec::new();
    let mut points = Vec::new();
    for (index, line) in read_document(path)?.lines().enumerate() {
        let failed = |message: String| Error::new(message).in_file(path).at_line(index + 1);
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
        let (args, comment) = line.split_once('#').unwrap_or((line, ""));
        let (directive, value) = comment.trim().split_once(':').unwrap_or_default();
        let value = value.split('#').next().unwrap_or_default();
        if let Some(word) = misspelt_directive(comment) {
            if DIRECTIVES.contains(&word) {
                return Err(failed(format!("`:` must follow `{word}`")));
            }
            let error = unknown("directive", word, &DIRECTIVES);
            return Err(error.in_file(path).at_line(index + 1));
        }
        let before = plan.cases.len();
        match (directive, subtasks.last_mut()) {
            ("ST" | "COPY", _) if !args.trim().is_empty() => {
                return Err(failed(format!("`{directive}` must have a line of its own")));
            }
            _ if !args.trim().is_empty() => {
                let case = PlannedCase::Generate("generator".into(), words(args));
                plan.cases.push(case);
            }
            ("COPY", _) => plan.cases.push(PlannedCase::Copy(value.trim().to_owned())),
            ("ST", None) if before > 0 => {
                return Err(failed("the cases above are in no subtask".into()));
            }
            ("ST", _) => {
                points.push(values::number(value).map_err(failed)?);
                let name = format!("subtask{}", points.len());
                subtasks.push(NamedCases::new(name, Vec::new()));
            }
            ("STNAME", Some(subtask)) => subtask.name = value.trim().to_owned(),
            ("STDEP", Some(subtask)) => subtask.includes.extend(words(value)),
            ("STNAME" | "STDEP", None) => {
                return Err(failed(format!("`{directive}` must follow an `ST`")));
            }
            _ => {}
        }
        if let Some(subtask) = subtasks.last_mut() {
            subtask.cases.extend(before..plan.cases.len());
        }
    }
    for (number, (NamedCases { name, .. }, points)) in (1..).zip(subtasks.iter().zip(points)) {
        plan.subtasks.push(PlannedSubtask {
            name: name.clone(),
            points,
            validator_args: Some(vec![INPUT_FILE.to_owned(), format!("{number}")]),
            cases: cases_with_included(&subtasks, name).map_err(|it| it.in_file(path))?,
        });
    }
    Ok(plan)
}

/// The first word of `comment`, if that is a mistyped directive such as `#st: 10` or `#COPY a.txt`.
/// Ignoring it as a plain comment would silently lose a case or move points.
fn misspelt_directive(comment: &str) -> Option<&str> {
    let text = comment.trim();
    let (word, rest) = text.split_at(text.find(|it: char| !it.is_ascii_alphabetic())?);
    let value = rest.trim_start().strip_prefix(':');
    if DIRECTIVES.contains(&word) {
        // `# ST 2` is a heading, but `#ST 20` is a directive that lacks its colon.
        let lacks_colon = comment.starts_with(word) && rest.starts_with(' ');
        return (!rest.starts_with(':') && (value.is_some() || lacks_colon)).then_some(word);
    }
    let value = value?.trim();
    // A word within one edit of a directive counts only if the comment does not look like prose.
    let is_meant = |directive: &&str| {
        let fits = match *directive {
            "ST" => values::number(value).is_ok(),
            _ => word == word.to_uppercase() || !value.contains(' '),
        };
        fits && !word.is_empty() && strsim::osa_distance(&word.to_uppercase(), directive) <= 1
    };
    DIRECTIVES.iter().any(is_meant).then_some(word)
}
