//! Decides which groups (subtasks) each case belongs to. A group may have constraints of its own,
//! such as `n <= 100`. An *open* group takes every case that meets them, and any other only the
//! cases that it lists.

use rayon::prelude::*;

use super::{Preparation, Suite};
use crate::problem::{Problem, Subtask};
use crate::trial::{Engine, Harness, Needs};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result};
use judge_exec::store::{Key, Log, Section};

/// Checks inputs against the constraints of groups. It stores what it finds, since each check
/// reads the whole input.
pub struct GroupChecks<'a> {
    engine: &'a Engine,
    log: Option<Log>,
}

impl<'a> GroupChecks<'a> {
    pub fn new(engine: &'a Engine, problem: &Problem) -> Self {
        let narrowed = problem
            .subtasks
            .iter()
            .find_map(|it| it.description.as_ref());
        let key = narrowed.map(|it| Key::new("groups").with_settings(&it.text));
        let log = key.map(|key| engine.store.log(Section::Results, key));
        Self { engine, log }
    }

    /// Why `input` breaks the group's constraints, if it does. `key` is its [`super::input_key`].
    pub fn objection(&self, subtask: &Subtask, input: &Data, key: Key) -> Result<Option<Error>> {
        let (Some(log), Some(_)) = (&self.log, &subtask.description) else {
            return Ok(None);
        };
        let key = key.with(&subtask.name).with(&subtask.constraints);
        match log.get(key) {
            Some(objection) if !self.engine.settings.fresh => Ok(objection),
            _ => subtask.objection(input).inspect(|it| log.put(key, it)),
        }
    }
}

/// If groups have constraints, makes the inputs and gives each group its members.
pub fn assign_groups(engine: &Engine, problem: &mut Problem) -> Result<()> {
    if problem.subtasks.iter().all(|it| it.description.is_none()) {
        return Ok(());
    }
    let needs = Needs {
        checker: false,
        reference: false,
        ..Needs::ALL
    };
    let (harness, _) = Harness::new(engine, problem, needs, &[])?;
    let suite = Suite::prepare(&harness, Preparation::INPUTS_ONLY)?;
    let checks = GroupChecks::new(engine, problem);
    let groups_of = |case: &super::ReadyCase| {
        let holds = |group: &Subtask| {
            if !group.is_open {
                return Ok(group.listed.contains(&case.name));
            }
            Ok(checks.objection(group, &case.input, case.key)?.is_none())
        };
        problem.subtasks.iter().map(holds).collect()
    };
    let belongs: Vec<Vec<bool>> = suite
        .cases
        .par_iter()
        .map(groups_of)
        .collect::<Result<_>>()?;
    problem.fill_groups(&|group, case| belongs[case][group]);
    for (case, ready) in problem.cases.iter_mut().zip(&suite.cases) {
        case.made = Some(ready.input.clone());
        case.drawn_by = suite.drawn_by(case);
    }
    Ok(())
}
