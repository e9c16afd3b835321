//! Lays out a scored problem's cases in a legacy Kattis package, in folders whose `testdata.yaml`
//! makes them score as the problem's groups do.

use super::data::{DataWriter, group_name};
use crate::export::subtasks::{FlatGroup, FlatScoring};
use judge_exec::error::Result;

impl DataWriter<'_> {
    /// `unscored` has the secret cases that are in no subtask.
    pub fn legacy_groups(
        &self,
        samples: &FlatGroup,
        subtasks: &[FlatGroup],
        unscored: &FlatGroup,
    ) -> Result<()> {
        let range = range(subtasks.iter().map(|subtask| subtask.points).sum());
        let adding = format!("on_reject: continue\n{range}grader_flags: always_accept sum");
        self.settings("data", &format!("{adding} ignore_sample\n"))?;
        self.settings("data/secret", &format!("{adding}\n"))?;
        if self.export.root.holds("data/sample") {
            // With only dialogues it would inherit `ignore_sample`, which only `data` may have.
            self.settings("data/sample", "grader_flags: first_error\n")?;
        }
        self.legacy_group("data/sample", samples)?;
        for (index, subtask) in subtasks.iter().enumerate() {
            let folder = format!("data/{}", group_name(subtasks, index));
            self.legacy_subtask(&folder, subtask, subtasks)?;
        }
        self.legacy_group("data/secret/unscored", unscored)
    }

    /// Writes one subtask. The format cannot make it depend on others, so such a subtask scores the
    /// least of several folders: its own cases, and a copy of each subtask that it requires.
    fn legacy_subtask(&self, folder: &str, subtask: &FlatGroup, all: &[FlatGroup]) -> Result<()> {
        if subtask.requires.is_empty() {
            return self.legacy_group(folder, subtask);
        }
        let range = range(subtask.points);
        let settings = format!("{range}on_reject: break\ngrader_flags: first_error min\n");
        self.settings(folder, &settings)?;
        for &earlier in &subtask.requires {
            let copy = FlatGroup {
                scoring: FlatScoring::All,
                points: subtask.points,
                ..all[earlier].clone()
            };
            self.legacy_group(&format!("{folder}/after-{}", copy.name), &copy)?;
        }
        self.legacy_group(&format!("{folder}/own"), subtask)
    }

    /// Writes the cases of `group`, with the settings that score them.
    fn legacy_group(&self, folder: &str, group: &FlatGroup) -> Result<()> {
        let (on_reject, flags, whole) = match group.scoring {
            FlatScoring::Sum => ("continue", "always_accept sum", ""),
            FlatScoring::Min => ("break", "first_error min", ""),
            FlatScoring::All => ("break", "first_error min", "whole:"),
        };
        let range = range(group.points);
        let worth = group.points / group.parts() as f64;
        let settings = format!(
            "{range}accept_score: {worth}\non_reject: {on_reject}\ngrader_flags: {flags}\n"
        );
        self.cases(folder, group, &settings, &format!("{whole}{worth}"))
    }
}

fn range(points: f64) -> String {
    format!("range: 0 {points}\n")
}
