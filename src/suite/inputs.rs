//! Each case's input: read, drawn or printed.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::ReadyCase;
use super::output_cache::OutputCache;
use crate::data::Data;
use crate::error::{Context, Error, Result};
use crate::exec::{Cancel, Start};
use crate::input::{Draw, DrawVersion};
use crate::problem::{Case, GENERATED, InputSource, Problem, Recipe};
use crate::program::{BuildError, Program, Runnable};
use crate::store::Key;
use crate::trial::{Harness, Printed, Trial};

/// The most cases that a warning about equal inputs names.
const REPEATS_NAMED: usize = 12;
/// How often a case is drawn before a validator that rejects them all is reported.
const REDRAWS: u64 = 200;

/// Makes the inputs of a problem's cases.
pub struct Inputs<'a> {
    harness: &'a Harness<'a>,
    may_use_disk: bool,
    generators: HashMap<&'a Program, CaseGenerator<'a>>,
    /// Runs of generators that write several cases at once.
    batches: Mutex<HashMap<Key, Arc<Printed>>>,
}

enum CaseGenerator<'a> {
    Ready(Arc<Runnable>, OutputCache<'a>),
    /// This machine lacks its toolchain, so the files that `gen` wrote stand in for it.
    Absent,
}

impl<'a> Inputs<'a> {
    pub fn new(harness: &'a Harness<'a>, may_use_disk: bool) -> Result<Self> {
        let (engine, problem) = (harness.engine, harness.problem);
        let mut generators = HashMap::new();
        let generator_of = |case: &Case| generator_of(problem, case);
        for program in problem.cases.iter().filter_map(generator_of) {
            if generators.contains_key(program) {
                continue;
            }
            let mut its_cases =
                (problem.cases.iter()).filter(|it| generator_of(it) == Some(program));
            let who = format!("the generator {}", program.name());
            let generator = match engine.builder.build(program, &problem.languages) {
                Ok(runnable) => {
                    let cache = OutputCache::open(engine, runnable.key.with("inputs"));
                    CaseGenerator::Ready(runnable, cache)
                }
                Err(BuildError::NoToolchain(error))
                    if may_use_disk
                        && its_cases.all(|case| written(problem, case, "in").is_some()) =>
                {
                    let instead = format!("using the cases on disk in place of {who}");
                    engine.warn(&error.during(instead));
                    CaseGenerator::Absent
                }
                Err(error) => return Err(error.into_error(&who)),
            };
            generators.insert(program, generator);
        }
        Ok(Self {
            harness,
            may_use_disk,
            generators,
            batches: Mutex::default(),
        })
    }

    pub fn make(&self, case: &Case, cancel: Cancel) -> Result<Data> {
        let problem = self.harness.problem;
        let generator =
            generator_of(problem, case).and_then(|program| self.generators.get(program));
        match (&case.input, generator) {
            (InputSource::File(path), _) => Data::read_text(path),
            (InputSource::Drawn { rule, index, seed }, _) => {
                let recipe = &problem.rules[*rule].recipe;
                self.first_accepted(case, cancel, |redraw| {
                    draw(recipe, problem.draw_version, *index, *seed + (redraw << 32))
                })
            }
            (
                InputSource::Printed { args, pick, .. },
                Some(CaseGenerator::Ready(runnable, cache)),
            ) => {
                let run_key = runnable.key.with_settings(args);
                // The name keeps apart two cases of a generator that finds its own seed.
                cache.get_or_make(run_key.with(&*case.name).with_settings(pick), || {
                    let generate = || self.harness.generate(runnable, args, Start::Cold, cancel);
                    match pick {
                        None => Ok(generate()?.stdout),
                        Some(name) => picked(&*self.batch(run_key, generate)?, name),
                    }
                })
            }
            (InputSource::Printed { .. }, _) => {
                Data::read_text(&written(problem, case, "in").unwrap_or_default())
            }
        }
    }

    /// A validator may demand what the description cannot say, so a drawn input that it rejects
    /// is drawn again. If all are rejected, validation reports the first.
    fn first_accepted(
        &self,
        case: &Case,
        cancel: Cancel,
        draw: impl Fn(u64) -> Result<Data>,
    ) -> Result<Data> {
        for redraw in 0..REDRAWS {
            let input = draw(redraw)?;
            let trial = Trial {
                cancel,
                start: Start::Warm,
                ..self.harness.trial(&input, &case.options)
            };
            if self.harness.validate_by_programs(trial)?.is_none() {
                return Ok(input);
            }
        }
        draw(0)
    }

    /// Two threads may both run a batch, which costs less than one waiting for the other.
    fn batch(&self, key: Key, generate: impl FnOnce() -> Result<Printed>) -> Result<Arc<Printed>> {
        if let Some(batch) = self.batches.lock().get(&key) {
            return Ok(batch.clone());
        }
        let batch = Arc::new(generate()?);
        Ok(self.batches.lock().entry(key).or_insert(batch).clone())
    }

    /// The answer that `gen` wrote, which serves if the reference cannot be built here.
    pub fn answer_on_disk(&self, case: &Case) -> Option<PathBuf> {
        let is_generated = !matches!(case.input, InputSource::File(_));
        let is_usable = self.may_use_disk && is_generated && !self.harness.can_build_reference();
        is_usable.then(|| written(self.harness.problem, case, "ans"))?
    }
}

fn generator_of<'a>(problem: &'a Problem, case: &Case) -> Option<&'a Program> {
    let InputSource::Printed { rule, .. } = case.input else {
        return None;
    };
    match &problem.rules[rule].recipe {
        Recipe::Printed { program, .. } => Some(program),
        Recipe::Drawn { .. } => None,
    }
}

fn written(problem: &Problem, case: &Case, extension: &str) -> Option<PathBuf> {
    let folder = problem.cases_dir.as_ref()?.join(GENERATED);
    Some(folder.join(format!("{}.{extension}", case.name))).filter(|path| path.is_file())
}

fn draw(recipe: &Recipe, version: DrawVersion, index: u64, seed: u64) -> Result<Data> {
    let Recipe::Drawn {
        description,
        strategy,
        size,
        ..
    } = recipe
    else {
        return Err(Error::new("its rule does not draw"));
    };
    let request = Draw {
        version,
        seed,
        index,
        strategy: *strategy,
        size: *size,
    };
    let bytes = description
        .spec
        .draw(&request)
        .map_err(|error| description.error(error))?;
    Data::spool(|sink| sink.write_all(&bytes)).context("cannot keep a drawn input")
}

/// Generators pad the numbers of their files in different ways.
fn picked(batch: &Printed, name: &str) -> Result<Data> {
    let same = |file: &str| file.trim_start_matches('0') == name.trim_start_matches('0');
    let file = batch.files.iter().find(|(file, _)| same(file));
    let missing = || Error::new(format!("the generator wrote no file `{name}`"));
    file.map(|(_, data)| data.clone()).ok_or_else(missing)
}

/// Names the cases for which one generator printed the same input.
pub fn warn_of_repeats(harness: &Harness, cases: &[ReadyCase]) -> Result<()> {
    let mut alike: BTreeMap<(usize, [u8; 32]), Vec<&str>> = BTreeMap::new();
    for (case, ready) in harness.problem.cases.iter().zip(cases) {
        if let InputSource::Printed { rule, .. } = case.input {
            let digest = ready.input.digest().context("cannot read an input")?;
            let names = alike.entry((rule, digest.into())).or_default();
            names.push(&case.name);
        }
    }
    let mut repeats = Vec::from_iter(alike.into_values().filter(|names| names.len() > 1));
    repeats.sort();
    for names in repeats {
        let mut list = names[..names.len().min(REPEATS_NAMED)].join(", ");
        if names.len() > REPEATS_NAMED {
            list += &format!(" and {} more", names.len() - REPEATS_NAMED);
        }
        let problem = &harness.problem.name;
        let warning = Error::new(format!(
            "{problem}: these cases have the same input: {list}"
        ));
        (harness.engine).warn(&warning.help("does their generator get `{seed}`, and use it?"));
    }
    Ok(())
}
