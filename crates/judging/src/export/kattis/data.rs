//! `data/`: the cases, in folders that score as the problem's groups do.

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
        let (export, mut samples) = (self.export, self.export.samples());
        let mut secrets = Vec::from_iter(0..export.suite.cases.len());
        if samples.len() < secrets.len() {
            secrets.retain(|case| !samples.contains(case));
        } else if export.problem.metadata.samples.is_none() {
            // There must be a secret case, and only their names say that these are samples.
            samples.clear();
        }
        if subtasks.is_empty() {
            self.cases("data/sample", None, &samples, "", "")?;
            return self.cases("data/secret", None, &secrets, "", "");
        }
        let total: f64 = subtasks.iter().map(|subtask| subtask.points).sum();
        let adding = format!(
            "on_reject: continue\n{}grader_flags: always_accept sum",
            range(total)
        );
        export
            .root
            .write_text("data/testdata.yaml", &format!("{adding} ignore_sample\n"))?;
        export
            .root
            .write_text("data/secret/testdata.yaml", &format!("{adding}\n"))?;
        self.group("data/sample", None, &samples, FlatScoring::All, 0.0)?;
        let width = subtasks.len().to_string().len().max(2);
        for (subtask, number) in subtasks.iter().zip(1..) {
            self.subtask(
                &format!("data/secret/{number:0width$}-{}", subtask.name),
                subtask,
                subtasks,
            )?;
            secrets.retain(|case| !subtask.cases.contains(case));
        }
        self.group(
            "data/secret/unscored",
            None,
            &secrets,
            FlatScoring::All,
            0.0,
        )
    }

    /// The format has no dependencies. So a subtask scores the least of several folders: its own
    /// cases, and copies of each subtask that it requires.
    fn subtask(&self, folder: &str, subtask: &FlatGroup, all: &[FlatGroup]) -> Result<()> {
        let FlatGroup {
            cases,
            scoring,
            points,
            ..
        } = subtask;
        if subtask.requires.is_empty() {
            return self.group(folder, Some(subtask), cases, *scoring, *points);
        }
        let settings = format!(
            "{}on_reject: break\ngrader_flags: first_error min\n",
            range(*points)
        );
        self.export
            .root
            .join(folder)
            .write_text("testdata.yaml", &settings)?;
        for earlier in subtask.requires.iter().map(|&it| &all[it]) {
            let copy = format!("{folder}/after-{}", earlier.name);
            self.group(
                &copy,
                Some(earlier),
                &earlier.cases,
                FlatScoring::All,
                *points,
            )?;
        }
        self.group(
            &format!("{folder}/own"),
            Some(subtask),
            cases,
            *scoring,
            *points,
        )
    }

    /// `of` is the subtask whose constraints the cases meet.
    fn group(
        &self,
        folder: &str,
        of: Option<&FlatGroup>,
        cases: &[usize],
        scoring: FlatScoring,
        points: f64,
    ) -> Result<()> {
        let (worth, on_reject, flags) = match scoring {
            FlatScoring::Sum => (points / cases.len() as f64, "continue", "always_accept sum"),
            _ => (points, "break", "first_error min"),
        };
        let settings = format!(
            "{}accept_score: {worth}\non_reject: {on_reject}\ngrader_flags: {flags}\n",
            range(points)
        );
        let whole = if scoring == FlatScoring::All {
            "whole:"
        } else {
            ""
        };
        self.cases(folder, of, cases, &settings, &format!("{whole}{worth}"))
    }

    /// `worth` is the flag that tells a checker what its credit is a share of.
    fn cases(
        &self,
        name: &str,
        of: Option<&FlatGroup>,
        cases: &[usize],
        settings: &str,
        worth: &str,
    ) -> Result<()> {
        let export = self.export;
        let Some(&first) = cases.first() else {
            return Ok(());
        };
        let (folder, mut settings) = (export.root.join(name), settings.to_owned());
        let options = |case: usize| &export.suite.cases[case].options;
        let for_checker = |case| {
            let mut flags = Vec::from_iter(export.gives_credit().then(|| worth.to_owned()));
            flags.extend(self.validation.flags_of_case(export, case)?);
            Ok::<_, Error>(flags)
        };
        let constraints = of.and_then(|it| export.constraints(it));
        let mut for_validators = Vec::from_iter(constraints.map(|(_, argument)| argument));
        for_validators.extend(export.validator_args(of, cases));
        for (key, args) in [("input", for_validators), ("output", for_checker(first)?)] {
            if !args.is_empty() {
                settings += &format!("{key}_validator_flags: {}\n", quoted(&args.join(" ")));
            }
        }
        if !settings.is_empty() {
            folder.write_text("testdata.yaml", &settings)?;
        }
        for &case in cases {
            let same = options(case).checker_args == options(first).checker_args;
            if same {
                export.write_case(&folder, case, "ans")?;
                continue;
            }
            // Flags are a folder's, so this case gets one, which inherits all else.
            let flags = for_checker(case)?;
            let own = folder.join(export.case_name(case));
            own.write_text(
                "testdata.yaml",
                &format!("output_validator_flags: {}\n", quoted(&flags.join(" "))),
            )?;
            export.write_case(&own, case, "ans")?;
        }
        Ok(())
    }
}

fn range(points: f64) -> String {
    format!("range: 0 {points}\n")
}
