//! `gen/GEN`: one case a line, with comments that open subtasks.

use std::path::Path;

use super::plan::{CasePlan, NamedCases, PlannedCase, PlannedSubtask, cases_with_included};
use crate::data::read_document;
use crate::error::{Error, Result};
use crate::problem::values;

pub fn read(path: &Path) -> Result<CasePlan> {
    let (mut plan, mut subtasks) = (CasePlan::default(), Vec::new());
    let mut points = Vec::new();
    for (index, line) in read_document(path)?.lines().enumerate() {
        let failed = |message: String| Error::new(message).in_file(path).at_line(index + 1);
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
        let (args, comment) = line.split_once('#').unwrap_or((line, ""));
        let (directive, value) = comment.trim().split_once(':').unwrap_or_default();
        let before = plan.cases.len();
        match (directive, subtasks.last_mut()) {
            _ if !args.trim().is_empty() => plan
                .cases
                .push(PlannedCase::Generate("generator".into(), words(args))),
            ("COPY", _) => plan.cases.push(PlannedCase::Copy(value.trim().to_owned())),
            ("ST", None) if before > 0 => {
                return Err(failed("the cases above are in no subtask".into()));
            }
            ("ST", _) => {
                points.push(values::number(value).map_err(failed)?);
                let name = format!("subtask{}", points.len());
                subtasks.push(NamedCases {
                    name,
                    ..NamedCases::default()
                });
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
    for (NamedCases { name, .. }, points) in subtasks.iter().zip(points) {
        plan.subtasks.push(PlannedSubtask {
            name: name.clone(),
            points,
            cases: cases_with_included(&subtasks, name).map_err(|it| it.in_file(path))?,
        });
    }
    Ok(plan)
}
