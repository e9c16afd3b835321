//! Lays out a scored problem's cases in a 2025-09 Kattis package, in groups whose `test_group.yaml`
//! makes them score as the problem's do.

use serde_json::json;

use super::data::{DataWriter, group_name};
use crate::export::subtasks::{FlatGroup, FlatScoring};
use judge_exec::error::Result;

/// The argument that makes `adapter.sh` accept only full credit, and write no score. The format
/// forbids a score in a pass-fail group.
const NO_SCORE: &str = "whole:";

impl DataWriter<'_> {
    /// `unscored` has the secret cases that are in no subtask.
    pub fn groups_2025(
        &self,
        samples: &FlatGroup,
        subtasks: &[FlatGroup],
        unscored: &FlatGroup,
    ) -> Result<()> {
        if let Some(subtask) = subtasks.iter().find(|it| it.points.fract() != 0.0) {
            let FlatGroup { name, points, .. } = subtask;
            let why = format!("group `{name}` is worth {points}, and 2025-09 needs a whole number");
            let help = "change its points, or export in another format";
            return Err(self.export.refusal(&why).help(help));
        }
        let total: f64 = subtasks.iter().map(|subtask| subtask.points).sum();
        let adding = format!("max_score: {total}\nscore_aggregation: sum\n");
        self.settings("data/secret", &adding)?;
        self.cases("data/sample", samples, "", NO_SCORE)?;
        let may_give_part = self.export.may_give_partial_credit();
        // For each subtask so far, the group that a submission passes if it passes that in full.
        let mut gates: Vec<String> = Vec::new();
        for (index, subtask) in subtasks.iter().enumerate() {
            let mut name = group_name(subtasks, index);
            let mut group = subtask.clone();
            if group.scoring == FlatScoring::Min && !may_give_part {
                group.scoring = FlatScoring::All;
            }
            let requires = Vec::from_iter(group.requires.iter().map(|&it| gates[it].as_str()));
            self.group_2025(&name, &group, &requires)?;
            // Only a pass-fail group can be required, so any other gets a copy that is one.
            let is_required = subtasks.iter().any(|it| it.requires.contains(&index));
            if is_required && group.scoring != FlatScoring::All {
                name += "-in-full";
                group.scoring = FlatScoring::All;
                group.points = 0.0;
                self.group_2025(&name, &group, &[])?;
            }
            gates.push(name);
        }
        self.group_2025("secret/unscored", unscored, &[])
    }

    /// Writes the cases of `group`, with the settings that score them.
    fn group_2025(&self, name: &str, group: &FlatGroup, requires: &[&str]) -> Result<()> {
        let share = (group.points / group.parts() as f64).to_string();
        let (aggregation, worth) = match group.scoring {
            FlatScoring::Sum => ("sum", share.as_str()),
            FlatScoring::Min => ("min", share.as_str()),
            FlatScoring::All => ("pass-fail", NO_SCORE),
        };
        let points = group.points;
        let mut settings = format!("max_score: {points}\nscore_aggregation: {aggregation}\n");
        if !requires.is_empty() {
            settings += &format!("require_pass: {}\n", json!(requires));
        }
        self.cases(&format!("data/{name}"), group, &settings, worth)
    }
}
