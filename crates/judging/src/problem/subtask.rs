//! Subtasks, which `judge.toml` calls *groups*. One may state constraints on the input under the
//! key `where`. They decide which cases belong to it, and limit the random inputs generated for it.
//!
//! `found/` is the folder of the cases that searches add, and a *rule* says how to generate cases.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::settings::unknown;
use super::{Aggregation, Description, Group, Member, Problem, Recipe, Submission};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_spec::{Spacing, SpecError};

/// A group as `judge.toml` declares it. [`Problem::scoring`] is made from these.
#[derive(Debug, Clone, Default)]
pub struct Subtask {
    pub name: String,
    pub points: f64,
    pub aggregation: Aggregation,
    pub requires: Vec<String>,
    /// Its `where`, as written.
    pub constraints: String,
    /// The problem's description, narrowed by `constraints`. `None` if it has no `where`.
    pub description: Option<Description>,
    pub validator_args: Vec<String>,
    /// The cases that its key `cases` names. They must meet its constraints.
    pub listed: BTreeSet<Arc<str>>,
    /// Whether its key `cases` names the folder `found/`.
    pub lists_found: bool,
    /// Whether every case that meets its constraints belongs to it.
    pub is_open: bool,
}

impl Subtask {
    /// Which of its constraints `input` breaks, if any.
    pub fn objection(&self, input: &Data) -> Result<Option<Error>> {
        let Some(description) = &self.description else {
            return Ok(None);
        };
        let objection = description.objection(input, Spacing::Lenient)?;
        Ok(objection.map(|objection| self.blame(objection)))
    }

    /// Adds this group's name to `objection`, the reason why an input was rejected.
    pub fn blame(&self, objection: Error) -> Error {
        objection.during(format!("group `{}`", self.name))
    }

    /// Adds this group's constraints to `recipe`, if that draws random inputs from a description.
    pub(super) fn narrow(&self, recipe: &mut Recipe) -> Result<(), SpecError> {
        if let Recipe::Drawn {
            description,
            constraints,
            ..
        } = recipe
            && self.description.is_some()
        {
            description.spec = description.spec.narrowed(&self.constraints)?;
            *constraints += &format!("\n{}", self.constraints);
        }
        Ok(())
    }
}

/// The groups that a new case would belong to.
pub struct Placement<'a> {
    pub groups: Vec<&'a Subtask>,
    problem: &'a Problem,
}

impl Placement<'_> {
    /// Whether failing the case would lower a score. Without scores, any failure counts.
    pub fn costs_points(&self) -> bool {
        let mut lost = Vec::from_iter(self.groups.iter().map(|it| &it.name));
        // A group can require only earlier ones, so one pass finds all that are lost.
        for subtask in &self.problem.subtasks {
            if lost.contains(&&subtask.name) || subtask.requires.iter().any(|it| lost.contains(&it))
            {
                if subtask.points > 0.0 {
                    return true;
                }
                lost.push(&subtask.name);
            }
        }
        self.problem.subtasks.iter().all(|it| it.points == 0.0)
    }
}

impl Problem {
    /// Assigns the cases to the groups, both in `scoring` and in what submissions are expected to
    /// get on a group. `belongs(subtask, case)` takes indices into `subtasks` and `cases`.
    pub fn fill_groups(&mut self, belongs: &dyn Fn(usize, usize) -> bool) {
        let mut groups = Vec::new();
        for (index, subtask) in self.subtasks.iter().enumerate() {
            let members = (0..self.cases.len()).filter(|&case| belongs(index, case));
            let names = Vec::from_iter(members.map(|case| self.cases[case].name.clone()));
            let expectations = self.submissions.iter_mut().map(|it| &mut it.expectation);
            let requirements = expectations.flat_map(|it| &mut it.demands);
            let scopes = requirements.filter_map(|it| it.scope.as_mut());
            for scope in scopes.filter(|scope| scope.label == subtask.name) {
                scope.cases = names.iter().map(|name| name.to_string()).collect();
            }
            groups.push(Member::Group(Group {
                requires: subtask.requires.clone(),
                ..Group::worth(&subtask.name, subtask.points, subtask.aggregation, &names)
            }));
        }
        self.scoring = Some(Group::new("", Aggregation::Sum, groups));
    }

    pub(super) fn group_named(&self, name: &str) -> Result<&Group> {
        let groups = self.groups();
        let names = Vec::from_iter(groups.iter().map(|group| group.name.as_str()));
        let group = groups.iter().copied().find(|group| group.name == name);
        group.ok_or_else(|| unknown("group", name, &names))
    }

    /// The cases of the group `name`.
    pub fn cases_of_group(&self, name: &str) -> Result<BTreeSet<&str>> {
        Ok(self.group_named(name)?.cases().into_iter().collect())
    }

    /// Fails if a group has no cases. No solution could earn its points, so scores would mislead.
    pub fn refuse_empty_groups(&self) -> Result<()> {
        let is_empty = |name| self.cases_of_group(name).is_ok_and(|it| it.is_empty());
        let Some(Subtask { name, .. }) = self.subtasks.iter().find(|it| is_empty(&it.name)) else {
            return Ok(());
        };
        let help =
            format!("add a rule with `group = \"{name}\"`, or a case that meets its `where`");
        Err(Error::new(format!("group `{name}` has no cases")).help(help))
    }

    /// Where `input` would belong as a case in `found/`. It is an error if it breaks the
    /// constraints of a group that names that folder.
    pub fn place_found(&self, input: &Data) -> Result<Placement<'_>> {
        let mut groups = Vec::new();
        let subtasks = self.subtasks.iter();
        for subtask in subtasks.filter(|it| it.is_open || it.lists_found) {
            match subtask.objection(input)? {
                None => groups.push(subtask),
                Some(objection) if subtask.lists_found => {
                    let help =
                        "without `cases`, a group takes just the cases that meet its `where`";
                    return Err(objection.during("the case cannot go in found/").help(help));
                }
                Some(_) => {}
            }
        }
        let problem = self;
        Ok(Placement { groups, problem })
    }

    /// The groups on which `submission` is declared to fail.
    pub fn groups_to_fail(&self, submission: &Submission) -> Vec<&Subtask> {
        let failing = (submission.expectation.demands.iter()).filter(|it| !it.required.is_empty());
        let labels = Vec::from_iter(failing.filter_map(|it| Some(&it.scope.as_ref()?.label)));
        let subtasks = self.subtasks.iter();
        subtasks.filter(|it| labels.contains(&&it.name)).collect()
    }

    /// Leaves only the cases of one group, and makes the description, the rules and the validators
    /// admit only its inputs. [`Self::fill_groups`] must have been called.
    pub fn restrict_to_group(&mut self, name: &str) -> Result<()> {
        let members = self.cases_of_group(name)?;
        let (inside, outside): (Vec<_>, Vec<_>) =
            (self.cases.iter().cloned()).partition(|case| members.contains(&*case.name));
        let rules_outside = outside.iter().filter_map(|case| self.rule_of(case));
        let rules_outside = BTreeSet::from_iter(rules_outside.map(String::from));
        self.cases = inside;
        let subtask = self.subtasks.iter().find(|it| it.name == name);
        for case in &mut self.cases {
            if let Some(Subtask { validator_args, .. }) = subtask {
                let args = vec![validator_args.clone(); self.validators.len()];
                Arc::make_mut(&mut case.options).validator_args = args;
            }
        }
        let Some((subtask, description)) =
            subtask.and_then(|it| Some((it, it.description.as_ref()?)))
        else {
            let mut args = self.cases.iter().flat_map(|it| &it.options.validator_args);
            if args.any(|args| !args.is_empty()) {
                return Ok(());
            }
            let message = format!("nothing says which inputs belong to group `{name}`");
            return Err(Error::new(message).help("give the group a `where`, or `validator-args`"));
        };
        // The inputs of the cases are made already, so changing their rules does not change them.
        for rule in &mut self.rules {
            if rules_outside.contains(&rule.name) || subtask.narrow(&mut rule.recipe).is_err() {
                rule.recipe = Recipe::Drawn {
                    description: description.clone(),
                    constraints: subtask.constraints.clone(),
                    strategy: None,
                    size: None,
                };
            }
        }
        self.description = Some(description.clone());
        Ok(())
    }
}
