//! Guesses a description (the input's format and constraints) for a problem that has none. It reads
//! the example inputs and the statement, hands them to `judge_spec::guess`, and turns its
//! complaints into errors that name a file and a line.

pub(crate) mod statement_file;

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::problem::{Description, InputSource, Problem};
use crate::trial::Harness;
use judge_exec::data::Data;
use judge_exec::error::{Context, Error, Result, shown};
use judge_exec::process::Start;
use judge_exec::verdict::Verdict;
use judge_spec::Spec;
use judge_spec::guess::{self, Misfit, Witness, Witnesses};

/// How long the reference gets to show that it does not crash on a small input.
const WITNESS_TIME: Duration = Duration::from_millis(60);

/// A legal input to learn from.
pub struct Example {
    /// What messages call it.
    pub name: PathBuf,
    pub input: Data,
}

impl Example {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self {
            name: path.to_owned(),
            input: Data::read_text(path)?,
        })
    }

    /// Those of a problem's cases that are files.
    pub fn files_of(problem: &Problem) -> Result<Vec<Self>> {
        let read = problem.cases.iter().filter_map(|case| match &case.input {
            InputSource::File(path) => Some(Self::read(path)),
            _ => None,
        });
        read.collect()
    }
}

/// A guessed description, which every example meets.
pub struct Guessed {
    pub description: Description,
    /// The statement that was read.
    pub statement: Option<PathBuf>,
    /// Where an example is not as the statement says. The description follows the example.
    pub conflicts: Vec<Error>,
    pub can_draw: bool,
    /// The same without what only the cases suggest, if that differs.
    pub loose: Option<Description>,
    /// The lines that only the cases suggest, and the sentences that were not understood.
    pub guessed: Vec<String>,
    pub unread: Vec<String>,
}

impl Harness<'_> {
    /// As [`describe`], but it asks the validators and the reference, where these are built.
    pub fn describe(&self, examples: Vec<Example>, statement: Option<&Path>) -> Result<Guessed> {
        let options = self.problem.options_for(Path::new(""));
        let validator = |input: &[u8]| self.validators_take(input, &options);
        let reference = |input: &[u8]| {
            let input = Data::from(input.to_vec());
            let mut trial = self.trial(&input, &options);
            trial.start = Start::Warm;
            // A slow solution is no sign of a wrong layout, and must not hold up the guess.
            trial.limits.time = WITNESS_TIME;
            let attempt = self.reference().and_then(|it| self.attempt(&it, trial, 0));
            attempt.is_ok_and(|it| it.failure.is_none_or(|it| it.verdict != Verdict::Re))
        };
        let has_validator = self.validators.iter().any(Option::is_some);
        let witnesses = Witnesses {
            validator: has_validator.then_some(&validator as Witness),
            reference: self.reference().is_ok().then_some(&reference as Witness),
        };
        describe_with(self.problem, examples, statement, witnesses)
    }
}

/// Guesses a description that all `examples` meet. With no `statement`, it looks for one in the
/// problem's folder.
pub fn describe(
    problem: &Problem,
    examples: Vec<Example>,
    statement: Option<&Path>,
) -> Result<Guessed> {
    describe_with(problem, examples, statement, Witnesses::default())
}

fn describe_with(
    problem: &Problem,
    mut examples: Vec<Example>,
    statement: Option<&Path>,
    witnesses: Witnesses,
) -> Result<Guessed> {
    examples.sort_by_key(|it| it.input.len());
    let statement = statement
        .map(Path::to_owned)
        .or_else(|| statement_file::find(&problem.root));
    let text = statement.as_deref().map(statement_file::read).transpose()?;
    let mut cases = Vec::new();
    for example in &examples {
        let bytes = example.input.to_vec().on_path("read", &example.name)?;
        let is_unprintable = |byte: &u8| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace();
        if let Some(at) = bytes.iter().position(is_unprintable) {
            let error = Error::new("only inputs of printable ASCII can be described");
            let line = 1 + bytes[..at].iter().filter(|it| **it == b'\n').count();
            return Err(error.in_file(&example.name).at_line(line));
        }
        cases.push(String::from_utf8(bytes).on_path("read", &example.name)?);
    }
    if cases.iter().all(|it| it.trim().is_empty()) {
        let error = Error::new("there are no inputs to guess a description from");
        return Err(error
            .help("save the samples as tests/1.in and so on, or name their folder with --cases"));
    }
    let located = |misfit: Misfit| {
        let last_line = cases[misfit.case].lines().count().max(1);
        Error::new(misfit.message)
            .in_file(&examples[misfit.case].name)
            .at_line(misfit.line.unwrap_or(last_line))
    };
    let cases = Vec::from_iter(cases.iter().map(String::as_str));
    let guess = guess::guess(&cases, text.as_deref().unwrap_or_default(), witnesses);
    let guess = guess.map_err(|misfit| {
        located(misfit).help(
            "correct the case, give the input's format with --statement, or write a description",
        )
    })?;
    let sources = match (cases.len(), &statement) {
        (1, None) => "1 case".to_owned(),
        (1, Some(path)) => format!("1 case and {:?}", shown(path)),
        (count, None) => format!("{count} cases"),
        (count, Some(path)) => format!("{count} cases and {:?}", shown(path)),
    };
    let text = format!(
        "# From {sources}. Check each line that is marked as a guess.\n{}",
        guess.text
    );
    let spec = Spec::parse(&text).context("the guessed description cannot be used")?;
    let path = PathBuf::from("the guessed description");
    let loose = Spec::parse(&guess.loose_text).ok().map(|spec| Description {
        path: path.clone(),
        text: guess.loose_text.clone(),
        spec,
    });
    Ok(Guessed {
        loose: loose.filter(|it| !guess.text.starts_with(&it.text)),
        description: Description { path, text, spec },
        conflicts: guess.conflicts.into_iter().map(located).collect(),
        can_draw: guess.can_draw,
        guessed: guess.guessed,
        unread: guess.unread,
        statement,
    })
}
