//! `gen/GEN`: how each case is made, and the subtasks that the cases fall into.

use std::sync::Arc;

use crate::data::read_document;
use crate::error::{Error, Result};
use crate::problem::package::{Package, unsupported};
use crate::problem::settings_file::unknown;
use crate::problem::yaml::Node;
use crate::problem::{Aggregation, Case, Group, Member, values};

/// The cases and subtasks that `gen/GEN` lists.
#[derive(Default)]
pub struct GenFile {
    pub lines: Vec<GenLine>,
    subtasks: Vec<GenSubtask>,
}

/// One case: the generator's arguments, or a file to copy.
pub enum GenLine {
    Generate(Vec<String>),
    Copy(String),
}

#[derive(Clone)]
struct GenSubtask {
    name: String,
    points: f64,
    first_case: usize,
    /// `*` stands for all others.
    requires: Vec<String>,
}

impl GenSubtask {
    fn after(earlier: &[GenSubtask], points: f64, first_case: usize) -> Self {
        Self {
            name: format!("subtask{}", earlier.len() + 1),
            points,
            first_case,
            requires: Vec::new(),
        }
    }
}

impl GenFile {
    pub fn read(package: &Package) -> Result<Self> {
        let mut gen_file = Self::default();
        if let Some(path) = package.find("gen/cases.gen")?
            && package.find("input/input0.txt")?.is_none()
        {
            let error = Error::new("the cases are not generated, and cases.gen is not supported");
            return Err(error
                .in_file(&path)
                .help("run task-maker on the task first"));
        }
        let Some(path) = package.find("gen/GEN")? else {
            return Ok(gen_file);
        };
        for (index, line) in read_document(&path)?.lines().enumerate() {
            let placed = |message| Error::new(message).in_file(&path).at_line(index + 1);
            gen_file.add(line).map_err(placed)?;
        }
        let names = Vec::from_iter(gen_file.subtasks.iter().map(|it| it.name.as_str()));
        let mut required = gen_file.subtasks.iter().flat_map(|it| &it.requires);
        match required.find(|name| *name != "*" && !names.contains(&name.as_str())) {
            Some(name) => Err(unknown("subtask", name, &names).in_file(&path)),
            None => Ok(gen_file),
        }
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
        let (args, comment) = line.split_once('#').unwrap_or((line, ""));
        if !args.trim().is_empty() {
            self.lines.push(GenLine::Generate(words(args)));
            return Ok(());
        }
        let (directive, value) = comment.trim().split_once(':').unwrap_or_default();
        match (directive, self.subtasks.last_mut()) {
            ("COPY", _) => self.lines.push(GenLine::Copy(value.trim().to_owned())),
            ("ST", _) => {
                let points = values::number(value)?;
                let subtask = GenSubtask::after(&self.subtasks, points, self.lines.len());
                self.subtasks.push(subtask);
            }
            ("STNAME", Some(subtask)) => subtask.name = value.trim().to_owned(),
            ("STDEP", Some(subtask)) => subtask.requires.extend(words(value)),
            ("STNAME" | "STDEP", None) => return Err(format!("`{directive}` must follow an `ST`")),
            _ => {}
        }
        Ok(())
    }

    /// `task` is the settings file, which may state the subtasks itself.
    pub fn scoring(&self, task: &Node, cases: &[Case]) -> Result<Group> {
        let names = Vec::from_iter(cases.iter().map(|case| Arc::clone(&case.name)));
        let evenly = |total| Ok(Group::worth("", total, Aggregation::Sum, &names));
        let subtasks = match (task.get("score_type"), task.get("score_type_parameters")) {
            (Some(kind), Some(parameters)) => match kind.text()? {
                "Sum" => return evenly(parameters.number()? * names.len() as f64),
                "GroupMin" => listed_subtasks(parameters, names.len())?,
                other => return Err(kind.locate(unsupported(&format!("the score type {other}")))),
            },
            _ => self.subtasks.clone(),
        };
        if subtasks.is_empty() {
            return evenly(task.get("total_value").map_or(Ok(100.0), Node::number)?);
        }
        let ends = subtasks[1..].iter().map(|next| next.first_case);
        let group = |(subtask, end): (&GenSubtask, usize)| {
            let is_required = |other: &&GenSubtask| {
                other.name != subtask.name
                    && (subtask.requires.iter()).any(|name| name == "*" || *name == other.name)
            };
            let required = subtasks.iter().filter(is_required);
            let cases = &names[subtask.first_case..end];
            Member::Group(Group {
                requires: required.map(|other| other.name.clone()).collect(),
                ..Group::worth(&subtask.name, subtask.points, Aggregation::Min, cases)
            })
        };
        let groups = subtasks.iter().zip(ends.chain([names.len()])).map(group);
        Ok(Group::new("", Aggregation::Sum, groups.collect()))
    }
}

/// Reads pairs of a subtask's points and its number of cases.
fn listed_subtasks(parameters: &Node, case_count: usize) -> Result<Vec<GenSubtask>> {
    let (mut subtasks, mut start) = (Vec::new(), 0usize);
    for pair in parameters.items() {
        let [points, count] = pair.items() else {
            return Err(pair.error("expected [points, number of cases]"));
        };
        subtasks.push(GenSubtask::after(&subtasks, points.number()?, start));
        start = start.saturating_add(count.number()? as usize);
    }
    if start != case_count {
        return Err(parameters.error(format!("the subtasks have {start} cases, not {case_count}")));
    }
    Ok(subtasks)
}
