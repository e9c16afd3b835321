//! Reads the arguments that a Kattis case gives to the solution, checker and validators. They are
//! in the case's own `.yaml`, or inherited from a folder's `test_group.yaml` or `testdata.yaml`.

use crate::problem::CaseOptions;
use crate::problem::settings::{Node, SettingsFile, Syntax};
use judge_exec::error::Result;

#[rustfmt::skip]
const HARMLESS: [&str; 5] = [
    "hint", "description", "full_feedback", "input_visualizer_args", "output_visualizer_args",
];

/// What is needed to turn a package's settings files into the options of its cases.
#[derive(Debug, Default)]
pub struct CaseSettings {
    pub input_validators: ValidatorNames,
    pub answer_validators: ValidatorNames,
    /// The checker's arguments in `problem.yaml`, which come before a case's own.
    pub checker_args: Vec<String>,
}

/// The names by which settings give arguments to the validators of one folder.
#[derive(Debug, Default)]
pub struct ValidatorNames {
    /// The name of each validator that is run, in order. `None` for one that takes no arguments.
    pub run: Vec<Option<String>>,
    /// The validators that take no arguments, or are not run. Settings may name them all the same.
    pub others: Vec<String>,
}

impl CaseSettings {
    /// The options of a case that no file says anything about.
    pub(super) fn usual(&self) -> CaseOptions {
        CaseOptions {
            checker_args: self.checker_args.clone(),
            validator_args: vec![Vec::new(); self.input_validators.run.len()],
            ..CaseOptions::default()
        }
    }

    /// `inherited`, changed by the `testcase.yaml` that a generator wrote.
    pub fn apply_generated(
        &self,
        inherited: &CaseOptions,
        name: &str,
        text: &str,
    ) -> Result<CaseOptions> {
        let root = Syntax::Yaml.parse(SettingsFile::new(name, text))?;
        let options = self.apply(inherited, Some(&root))?;
        root.refuse_unread().map(|()| options)
    }

    /// `inherited`, changed by each key of the settings `own`. A key with no value overrides too.
    pub(super) fn apply(&self, inherited: &CaseOptions, own: Option<&Node>) -> Result<CaseOptions> {
        let mut options = inherited.clone();
        let Some(own) = own else {
            return Ok(options);
        };
        own.ignore(&HARMLESS);
        if let Some(node) = own.entry("args") {
            options.solution_args = node.words()?;
        }
        if let Some(node) = own.entry_among(&["output_validator_args", "output_validator_flags"])? {
            node.ignore(&["name"]);
            let args = node.entry("flags").unwrap_or(node).words()?;
            options.checker_args = [self.checker_args.clone(), args].concat();
        }
        if let Some(node) = own.entry("answer_validator_args") {
            options.answer_validator_args = self.answer_validators.args(node)?;
        }
        // An input validator gets its own arguments, and then the solution's.
        let given = own.entry_among(&["input_validator_args", "input_validator_flags"])?;
        if let Some(node) = given {
            options.validator_args = self.input_validators.args(node)?;
        }
        let names = &self.input_validators.run;
        let lists = options.validator_args.iter_mut().zip(names);
        for (args, _) in lists.filter(|(_, name)| name.is_some()) {
            if given.is_none() {
                // The list is inherited, and so ends with the inherited solution's arguments.
                args.truncate(args.len().saturating_sub(inherited.solution_args.len()));
            }
            args.extend_from_slice(&options.solution_args);
        }
        Ok(options)
    }
}

impl ValidatorNames {
    /// One list of arguments for each validator. `node` has the arguments of all, or is a map from
    /// names to arguments, or is the legacy map of `flags` and an optional `name`.
    fn args(&self, node: &Node) -> Result<Vec<Vec<String>>> {
        let stem = |name: &str| name.rsplit_once('.').map_or(name, |it| it.0).to_owned();
        let is_called =
            |validator: &String, name: &str| validator == name || stem(validator) == name;
        let flags = node.is_map().then(|| node.entry("flags")).flatten();
        let mut only = None;
        if flags.is_some()
            && let Some(name) = node.get("name")
        {
            let mut all = self.run.iter().flatten().chain(&self.others);
            let text = only.insert(name.text()?);
            if !all.any(|it| is_called(it, text)) {
                return Err(name.error(format!("there is no validator `{text}`")));
            }
        }
        for name in &self.others {
            node.ignore(&[name, &stem(name)]);
        }
        let args_of = |name: &Option<String>| {
            let own = match (name, flags) {
                (None, _) => None,
                (Some(name), Some(_)) if only.is_some_and(|it| !is_called(name, it)) => None,
                (Some(_), Some(flags)) => Some(flags),
                (Some(name), None) if node.is_map() => {
                    node.entry(name).or_else(|| node.entry(&stem(name)))
                }
                (Some(_), None) => Some(node),
            };
            own.map_or(Ok(Vec::new()), Node::words)
        };
        self.run.iter().map(args_of).collect()
    }
}
