//! Writes the cases of an exported Kattis package to `data/`, with the arguments of their
//! validators. `groups_legacy` and `groups_2025` lay out the folders of a scored problem. A
//! [`FlatGroup`] is a subtask with no subgroups.

use serde_json::json;

use super::Version;
use super::validation::OutputValidation;
use crate::export::subtasks::FlatGroup;
use crate::export::{Export, quoted};
use judge_exec::error::{Error, Result};

/// Writes the folders of `data/`.
pub struct DataWriter<'a> {
    pub export: &'a Export<'a>,
    pub version: Version,
    pub validation: &'a OutputValidation,
}

impl DataWriter<'_> {
    pub fn write(&self, subtasks: &[FlatGroup]) -> Result<()> {
        let export = self.export;
        let mut samples = export.write_dialogues(self.version)?;
        let mut secrets = Vec::from_iter(0..export.suite.cases.len());
        if samples.len() < secrets.len() {
            secrets.retain(|case| !samples.contains(case));
        } else if export.problem.metadata.samples.is_none() && !export.root.holds("data/sample") {
            // All cases are samples, but only by name, and no dialogue shows them. The format needs
            // secret cases, so use these.
            samples.clear();
        }
        secrets.retain(|case| subtasks.iter().all(|it| !it.cases.contains(case)));
        let samples = FlatGroup::unscored(samples);
        let secrets = FlatGroup::unscored(secrets);
        if subtasks.is_empty() {
            self.cases("data/sample", &samples, "", "")?;
            return self.cases("data/secret", &secrets, "", "");
        }
        match self.version {
            Version::Legacy => self.legacy_groups(&samples, subtasks, &secrets),
            Version::V2025 => self.groups_2025(&samples, subtasks, &secrets),
        }
    }

    /// Writes the settings of the group in `folder`.
    pub fn settings(&self, folder: &str, text: &str) -> Result<()> {
        let name = match self.version {
            Version::Legacy => "testdata.yaml",
            Version::V2025 => "test_group.yaml",
        };
        self.export.root.join(folder).write_text(name, text)
    }

    /// Writes the cases of `group` to the folder `name`, and `settings` with the validators'
    /// arguments added. `worth` is the argument that tells a checker what one case is worth.
    pub fn cases(&self, name: &str, group: &FlatGroup, settings: &str, worth: &str) -> Result<()> {
        let export = self.export;
        let Some(&first) = group.cases.first() else {
            return Ok(());
        };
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
        for (kind, args) in [("input", for_validators), ("output", for_checker(first)?)] {
            if !args.is_empty() {
                settings += &self.arguments(kind, &args);
            }
        }
        if !settings.is_empty() {
            self.settings(name, &settings)?;
        }
        for &case in &group.cases {
            let mut folder = export.root.join(name);
            if options(case).checker_args != options(first).checker_args {
                let own = self.arguments("output", &for_checker(case)?);
                let case_name = export.case_name(case);
                match self.version {
                    Version::Legacy => {
                        // Only a folder has settings, so the case gets a subfolder of its own.
                        self.settings(&format!("{name}/{case_name}"), &own)?;
                        folder = folder.join(case_name);
                    }
                    Version::V2025 => folder.write_text(format!("{case_name}.yaml"), &own)?,
                }
            }
            export.write_case(&folder, case, "ans")?;
        }
        Ok(())
    }

    /// The line of settings that gives `args` to the validators of this `kind`, input or output.
    fn arguments(&self, kind: &str, args: &[String]) -> String {
        match self.version {
            Version::Legacy => format!("{kind}_validator_flags: {}\n", quoted(&args.join(" "))),
            Version::V2025 => format!("{kind}_validator_args: {}\n", json!(args)),
        }
    }
}

/// The name in `data/` of the subtask at `index`. Its number keeps the subtasks' order.
pub fn group_name(subtasks: &[FlatGroup], index: usize) -> String {
    let width = subtasks.len().to_string().len().max(2);
    format!("secret/{:0width$}-{}", index + 1, subtasks[index].name)
}
