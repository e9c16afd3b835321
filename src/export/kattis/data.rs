//! `data/`: the cases, in folders that score as the problem's groups do.

use std::collections::BTreeSet;

use super::quoted;
use crate::error::Result;
use crate::export::Export;
use crate::export::subtasks::FlatGroup;

impl Export<'_> {
    pub(super) fn write_data(&self, subtasks: &[FlatGroup]) -> Result<()> {
        let is_sample = |&case: &usize| {
            let name = self.suite.cases[case].name.to_lowercase();
            name.starts_with("sample") || name.starts_with("example")
        };
        let (mut samples, mut secrets): (Vec<_>, Vec<_>) =
            (0..self.suite.cases.len()).partition(is_sample);
        if secrets.is_empty() {
            std::mem::swap(&mut samples, &mut secrets);
        }
        if subtasks.is_empty() {
            self.write_cases("data/sample", None, &samples, "")?;
            return self.write_cases("data/secret", None, &secrets, "");
        }
        let total: f64 = subtasks.iter().map(|subtask| subtask.points).sum();
        let adding =
            format!("on_reject: continue\nrange: 0 {total}\ngrader_flags: always_accept sum");
        self.root
            .write_text("data/testdata.yaml", &format!("{adding} ignore_sample\n"))?;
        self.root
            .write_text("data/secret/testdata.yaml", &format!("{adding}\n"))?;
        let worthless = "range: 0 0\naccept_score: 0\ngrader_flags: first_error min\n";
        self.write_cases("data/sample", None, &samples, worthless)?;
        for (index, subtask) in subtasks.iter().enumerate() {
            self.write_subtask(subtasks, index)?;
            secrets.retain(|case| !subtask.cases.contains(case));
        }
        self.write_cases("data/secret/unscored", None, &secrets, worthless)
    }

    /// The format has no dependencies, so a subtask gets the cases of those that it requires.
    fn write_subtask(&self, subtasks: &[FlatGroup], index: usize) -> Result<()> {
        let FlatGroup { name, points, .. } = &subtasks[index];
        let mut wanted = BTreeSet::from([index]);
        let grading = if subtasks[index].is_shared {
            if !subtasks[index].requires.is_empty() {
                self.leave_out(
                    &format!("what group `{name}` requires"),
                    "its cases score one by one",
                );
            }
            let share = points / subtasks[index].cases.len() as f64;
            format!("on_reject: continue\naccept_score: {share}\ngrader_flags: always_accept sum")
        } else {
            for earlier in (0..=index).rev() {
                if wanted.contains(&earlier) {
                    wanted.extend(&subtasks[earlier].requires);
                }
            }
            format!("on_reject: break\naccept_score: {points}\ngrader_flags: first_error min")
        };
        let folder = format!("data/secret/{:02}-{name}", index + 1);
        let settings = format!("range: 0 {points}\n{grading}\n");
        // In folders of their own, where they keep their validators' flags.
        for earlier in wanted.range(..index).map(|&it| &subtasks[it]) {
            let inner = format!("{folder}/{}", earlier.name);
            self.write_cases(&inner, Some(earlier), &earlier.cases, &settings)?;
        }
        let subtask = &subtasks[index];
        self.write_cases(&folder, Some(subtask), &subtask.cases, &settings)
    }

    fn write_cases(
        &self,
        name: &str,
        group: Option<&FlatGroup>,
        cases: &[usize],
        settings: &str,
    ) -> Result<()> {
        let Some(first) = cases.first().map(|&case| &self.suite.cases[case].options) else {
            return Ok(());
        };
        let (folder, mut settings) = (self.root.join(name), settings.to_owned());
        let mut for_validators = self.validator_args(group, cases);
        if let Some((_, argument)) = group.and_then(|it| self.constraints(it)) {
            for_validators.insert(0, argument);
        }
        for (key, args) in [("input", &for_validators), ("output", &first.checker_args)] {
            // A group's folder may lie in another's, and must not inherit its flags.
            if !args.is_empty() || key == "input" && group.is_some() {
                settings += &format!("{key}_validator_flags: {}\n", quoted(&args.join(" ")));
            }
        }
        if cases
            .iter()
            .any(|&it| self.suite.cases[it].options.checker_args != first.checker_args)
        {
            self.warn(&format!(
                "all cases in {name} get the checker's arguments of the first"
            ));
        }
        if !settings.is_empty() {
            folder.write_text("testdata.yaml", &settings)?;
        }
        cases
            .iter()
            .try_for_each(|&case| self.write_case(&folder, case, "ans"))
    }
}
