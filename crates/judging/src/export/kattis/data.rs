//! Writes an exported Kattis package's `data/`: the cases, in folders whose `testdata.yaml` makes
//! them score as the problem's groups do. A [`FlatGroup`] is a subtask with no subgroups.

use super::validation::OutputValidation;
use crate::export::subtasks::{FlatGroup, FlatScoring};
use crate::export::{Export, quoted};
use judge_exec::error::{Error, Result};

/// Writes the folders of `data/`.
pub struct DataWriter<'a> {
    pub export: &'a Export<'a>,
    pub validation: &'a OutputValidation,
}

impl DataWriter<'_> {
    pub fn write(&self, subtasks: &[FlatGroup]) -> Result<()> {
        let export = self.export;
        let mut samples = export.samples();
        let mut secrets = Vec::from_iter(0..export.suite.cases.len());
        if samples.len() < secrets.len() {
            secrets.retain(|case| !samples.contains(case));
        } else if export.problem.metadata.samples.is_none() {
            // All cases are samples, but only by name. The format needs secret cases, so use these.
            samples.clear();
        }
        let samples = FlatGroup::unscored(samples);
        if subtasks.is_empty() {
            self.cases("data/sample", &samples, "", "")?;
            return self.cases("data/secret", &FlatGroup::unscored(secrets), "", "");
        }
        let range = range(subtasks.iter().map(|subtask| subtask.points).sum());
        let adding = format!("on_reject: continue\n{range}grader_flags: always_accept sum");
        self.settings("data", &format!("{adding} ignore_sample\n"))?;
        self.settings("data/secret", &format!("{adding}\n"))?;
        self.group("data/sample", &samples)?;
        let width = subtasks.len().to_string().len().max(2);
        for (subtask, number) in subtasks.iter().zip(1..) {
            let folder = format!("data/secret/{number:0width$}-{}", subtask.name);
            self.subtask(&folder, subtask, subtasks)?;
            secrets.retain(|case| !subtask.cases.contains(case));
        }
        self.group("data/secret/unscored", &FlatGroup::unscored(secrets))
    }

    fn settings(&self, folder: &str, text: &str) -> Result<()> {
        let folder = self.export.root.join(folder);
        folder.write_text("testdata.yaml", text)
    }

    /// Writes one subtask. The format cannot make it depend on others, so such a subtask scores the
    /// least of several folders: its own cases, and a copy of each subtask that it requires.
    fn subtask(&self, folder: &str, subtask: &FlatGroup, all: &[FlatGroup]) -> Result<()> {
        if subtask.requires.is_empty() {
            return self.group(folder, subtask);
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
            self.group(&format!("{folder}/after-{}", copy.name), &copy)?;
        }
        self.group(&format!("{folder}/own"), subtask)
    }

    /// Writes the cases of `group`, with the settings that score them.
    fn group(&self, folder: &str, group: &FlatGroup) -> Result<()> {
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

    /// Writes the cases of `group` to the folder `name`, and `settings` with the validators' flags
    /// added. `worth` is the flag that tells a checker how many points one case is worth.
    fn cases(&self, name: &str, group: &FlatGroup, settings: &str, worth: &str) -> Result<()> {
        let export = self.export;
        let Some(&first) = group.cases.first() else {
            return Ok(());
        };
        let folder = export.root.join(name);
        let mut settings = settings.to_owned();
        let options = |case: usize| &export.suite.cases[case].options;
        let for_checker = |case| {
            let mut flags = Vec::from_iter(export.gives_credit().then(|| worth.to_owned()));
            flags.extend(self.validation.flags_of_case(export, case)?);
            Ok::<_, Error>(flags)
        };
        let constraints = export.constraints(group);
        let mut for_validators = Vec::from_iter(constraints.map(|(_, argument)| argument));
        for_validators.extend(export.validator_args(group));
        for (key, args) in [("input", for_validators), ("output", for_checker(first)?)] {
            if !args.is_empty() {
                settings += &format!("{key}_validator_flags: {}\n", quoted(&args.join(" ")));
            }
        }
        if !settings.is_empty() {
            folder.write_text("testdata.yaml", &settings)?;
        }
        for &case in &group.cases {
            if options(case).checker_args == options(first).checker_args {
                export.write_case(&folder, case, "ans")?;
                continue;
            }
            // Flags are set per folder, so a case with other flags gets a subfolder of its own.
            let flags = quoted(&for_checker(case)?.join(" "));
            let own = folder.join(export.case_name(case));
            let settings = format!("output_validator_flags: {flags}\n");
            own.write_text("testdata.yaml", &settings)?;
            export.write_case(&own, case, "ans")?;
        }
        Ok(())
    }
}

fn range(points: f64) -> String {
    format!("range: 0 {points}\n")
}
