//! [`Spec`], a parsed description of an input's format and constraints. The modules that draw,
//! shrink and so on add their own methods to it. A *narrowing* is a text of further constraints,
//! such as a subtask's, that is added to a description.

use std::sync::Arc;

use crate::language::data::Input;
use crate::language::error::{Invalid, SpecError};
use crate::language::model::Model;
use crate::language::parser;
use crate::language::read::{self, Spacing};
use crate::roles::Roles;
use crate::solve::system::System;
use crate::solve::{self, ImpossibleRows};
use crate::structures::graph::Graph;
use crate::{print, structures};

/// A parsed description. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Spec {
    /// The constraints, compiled for the solver.
    pub(crate) system: Arc<System>,
    /// What each name is for, such as a count or an end of an edge.
    pub(crate) roles: Arc<Roles>,
    pub(crate) source: Source,
}

/// The text of a description, followed by each narrowing on lines of its own.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub text: Arc<str>,
    description_end: usize,
    /// Where the last narrowing starts.
    narrowing_start: Option<usize>,
}

impl Source {
    /// Makes the span of `error` relative to the description or to the last narrowing, whichever
    /// holds it. A span anywhere else becomes empty.
    pub fn placed(&self, mut error: SpecError) -> SpecError {
        let span = error.span.clone();
        match self.narrowing_start {
            _ if span.end <= self.description_end => {}
            Some(start) if start <= span.start && span.end <= self.text.len() => {
                error.span = span.start - start..span.end - start;
                error.in_narrowing = true;
            }
            _ => error.span = 0..0,
        }
        error
    }
}

impl Spec {
    pub fn parse(text: &str) -> Result<Spec, SpecError> {
        let source = Source {
            text: text.into(),
            description_end: text.len(),
            narrowing_start: None,
        };
        Spec::compile(&source, ImpossibleRows::Refused)
    }

    /// The constraints that [`Spec::narrowed`] has added, one on each line.
    pub fn added_constraints(&self) -> &str {
        self.source.text[self.source.description_end..].trim()
    }

    /// The same description under further `constraints`. An error's span points into `constraints`.
    pub fn narrowed(&self, constraints: &str) -> Result<Spec, SpecError> {
        let source = Source {
            text: format!("{}\n{constraints}", self.source.text).into(),
            narrowing_start: Some(self.source.text.len() + 1),
            ..self.source
        };
        Spec::compile(&source, ImpossibleRows::Allowed).map_err(|mut error| {
            if !error.in_narrowing {
                error.span = 0..constraints.len();
                error.in_narrowing = true;
            }
            error
        })
    }

    fn compile(source: &Source, rows: ImpossibleRows) -> Result<Spec, SpecError> {
        parser::parse(&source.text, source.description_end, structures::SYNTAX)
            .and_then(|model| Spec::of_model(model, source, rows))
            .map_err(|error| source.placed(error))
    }

    /// The same description with more rules in its model, unless they contradict it.
    pub(crate) fn with_model(&self, model: Model) -> Option<Spec> {
        Spec::of_model(model, &self.source, ImpossibleRows::Allowed).ok()
    }

    fn of_model(model: Model, source: &Source, rows: ImpossibleRows) -> Result<Spec, SpecError> {
        let graphs = model.all().map(|it: &Graph| it.columns(&model)).collect();
        let implied = structures::implied(&model);
        let mut system = System::new(model, implied);
        solve::prepare(&mut system, rows)?;
        Ok(Spec {
            roles: Roles::new(&system, graphs).into(),
            system: system.into(),
            source: source.clone(),
        })
    }

    pub(crate) fn model(&self) -> &Model {
        &self.system.model
    }

    /// Checks an input. Each of its lines must end in a plain LF.
    pub fn validate(&self, bytes: &[u8], spacing: Spacing) -> Result<(), Invalid> {
        read::read(self.model(), bytes, spacing).map(drop)
    }

    pub(crate) fn read(&self, bytes: &[u8]) -> Result<Input, Invalid> {
        read::read(self.model(), bytes, Spacing::Lenient)
    }

    pub(crate) fn print(&self, input: &Input) -> Vec<u8> {
        print::print(self.model(), input)
    }

    /// A valid input without its stray spaces and blank lines.
    pub fn respaced(&self, bytes: &[u8]) -> Result<Vec<u8>, Invalid> {
        Ok(self.print(&self.read(bytes)?))
    }
}
