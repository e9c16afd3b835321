//! Runs a problem's generator programs to make the inputs of its cases, and caches the results.
//!
//! A generator prints one input, or writes a *batch* of files from which each case picks its own.
//! One for the setters' tool BAPCtools may also write the case's answer and settings.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::output_cache::OutputCache;
use super::redraw::{Redraws, Try};
use crate::problem::{Case, CaseOptions, GENERATOR_CASE, InputSource, Problem, Recipe};
use crate::trial::{Harness, Printed};
use judge_exec::data::{Data, decode};
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, Start};
use judge_exec::program::{BuildError, Program, Runnable};
use judge_exec::store::Key;
use judge_spec::Spacing;

/// The most digits of a seed, which lies below 2^31.
const SEED_DIGITS: usize = 10;

/// Runs a problem's generators.
pub struct Generators<'a> {
    harness: &'a Harness<'a>,
    /// Each generator as built, or an error if this machine lacks its toolchain.
    programs: HashMap<&'a Program, Result<Generator<'a>>>,
    /// The runs of generators that write several cases at once.
    batches: Mutex<HashMap<Key, Arc<Printed>>>,
}

struct Generator<'a> {
    runnable: Arc<Runnable>,
    cache: OutputCache<'a>,
}

/// How one case is generated.
pub struct Call<'a> {
    case: &'a Case,
    recipe: &'a Recipe,
    generator: &'a Result<Generator<'a>>,
    args: &'a [String],
    /// The name of the file that holds the input, if the generator does not print it.
    pick: Option<&'a str>,
}

impl Call<'_> {
    /// Why the generator cannot be run on this machine, if it cannot.
    pub fn missing_toolchain(&self) -> Option<&Error> {
        self.generator.as_ref().err()
    }
}

impl<'a> Generators<'a> {
    /// Builds every generator that one of `cases` uses.
    pub fn new(harness: &'a Harness<'a>, cases: &[Case]) -> Result<Self> {
        let (engine, problem) = (harness.engine, harness.problem);
        let mut programs = HashMap::new();
        for case in cases {
            let Some(program) = program_of(problem, case) else {
                continue;
            };
            if programs.contains_key(program) {
                continue;
            }
            let who = format!("the generator {}", program.name());
            let generator = match engine.builder.build(program, &problem.languages) {
                Ok(runnable) => {
                    let cache = OutputCache::open(engine, runnable.key.with("inputs"));
                    Ok(Generator { runnable, cache })
                }
                Err(error @ BuildError::NoToolchain(_)) => Err(error.into_error(&who)),
                Err(error) => return Err(error.into_error(&who)),
            };
            programs.insert(program, generator);
        }
        Ok(Self {
            harness,
            programs,
            batches: Mutex::default(),
        })
    }

    /// `None` if no generator makes `case`.
    pub fn call(&'a self, case: &'a Case) -> Option<Call<'a>> {
        let problem = self.harness.problem;
        let InputSource::Printed { rule, args, pick } = &case.input else {
            return None;
        };
        Some(Call {
            case,
            recipe: &problem.rules[*rule].recipe,
            generator: self.programs.get(program_of(problem, case)?)?,
            args,
            pick: pick.as_deref(),
        })
    }

    /// The input that `call` makes. `redraws` has it made again with other seeds until it is legal.
    pub fn input(&self, call: &Call, redraws: &Redraws, cancel: Cancel) -> Result<Data> {
        let Generator { runnable, cache } = call.generator.as_ref().map_err(Error::clone)?;
        let attempt = |attempt: Try| {
            let Some(args) = reseeded(call.recipe, call.args, attempt.number) else {
                return Ok(None);
            };
            // The case's name is in the key, since a generator that seeds itself prints different
            // inputs for the same arguments.
            let key = runnable.key.with_settings(&args).with(&*call.case.name);
            let print = || match call.pick {
                Some(name) => picked(&*self.batch(runnable, &args, cancel)?, name),
                None => self.print(runnable, &args, cancel),
            };
            cache
                .get_or_make(key.with_settings(call.pick), print)
                .map(Some)
        };
        redraws.first_legal(call.case, runnable.key, cancel, &attempt)
    }

    fn print(&self, generator: &Runnable, args: &[String], cancel: Cancel) -> Result<Data> {
        let problem = self.harness.problem;
        let printed = self
            .harness
            .generate(generator, args, Start::Cold, cancel)?;
        // An empty input is a mistake, unless the description allows it or the problem is another
        // system's package, for which `verify_answers` is false.
        let allows_empty = || {
            let mut descriptions = problem.description.iter();
            descriptions.any(|it| it.spec.validate(b"", Spacing::Strict).is_ok())
        };
        if !printed.stdout.is_empty() || !problem.verify_answers || allows_empty() {
            return Ok(printed.stdout);
        }
        let help = match printed.files.first() {
            Some((name, _)) => format!("it wrote the file {name}; make it print to stdout instead"),
            None => "if an empty input is legal, say so in a description".to_owned(),
        };
        Err(Error::new(format!("the generator {} printed nothing", generator.name)).help(help))
    }

    /// The answer that a BAPCtools generator wrote beside the input, if the case has no other.
    pub fn generated_answer(&self, case: &Case, cancel: Cancel) -> Result<Option<Data>> {
        match case.answer {
            Some(_) => Ok(None),
            None => self.beside_input(case, "ans", cancel),
        }
    }

    /// The options of a case, with the settings that a BAPCtools generator wrote for it.
    pub fn options(&self, case: &Case, cancel: Cancel) -> Result<Arc<CaseOptions>> {
        if let Some(settings) = &case.generated_settings
            && let Some(file) = self.beside_input(case, "yaml", cancel)?
        {
            let bytes = file.to_vec().context("cannot read a generator's output")?;
            let name = format!("the generated {GENERATOR_CASE}.yaml");
            let text = decode(&bytes).map_err(|error| error.during(&name))?;
            return settings
                .apply_generated(&case.options, &name, &text)
                .map(Arc::new);
        }
        Ok(case.options.clone())
    }

    /// The file with this extension that the generator of `case` wrote, unless it is empty.
    fn beside_input(&self, case: &Case, extension: &str, cancel: Cancel) -> Result<Option<Data>> {
        if let Some(call) = self.call(case)
            && let Ok(Generator { runnable, cache }) = call.generator
            && let Some(stem) = call.pick.and_then(|pick| pick.strip_suffix(".in"))
        {
            let name = format!("{stem}.{extension}");
            let key = runnable.key.with_settings(call.args).with(&*case.name);
            let file = cache.get_or_make(key.with(&name), || {
                let batch = self.batch(runnable, call.args, cancel)?;
                Ok(picked(&batch, &name).unwrap_or_default())
            })?;
            return Ok(Some(file).filter(|it| !it.is_empty()));
        }
        Ok(None)
    }

    /// All that one run of a generator wrote. Two threads may both make the same run, which costs
    /// less than one waiting for the other.
    fn batch(&self, generator: &Runnable, args: &[String], cancel: Cancel) -> Result<Arc<Printed>> {
        let key = generator.key.with_settings(args);
        if let Some(batch) = self.batches.lock().get(&key) {
            return Ok(batch.clone());
        }
        let batch = Arc::new(
            self.harness
                .generate(generator, args, Start::Cold, cancel)?,
        );
        Ok(self.batches.lock().entry(key).or_insert(batch).clone())
    }
}

/// The arguments of a generator's try number `attempt`, counted from 0. `None` if the generator
/// takes no seed, so that another try would print the same.
fn reseeded(recipe: &Recipe, args: &[String], attempt: u64) -> Option<Vec<String>> {
    let templates = match recipe {
        Recipe::Printed { args, .. } if attempt > 0 => args,
        _ => return Some(args.to_vec()),
    };
    // `args` no longer shows where its seed is, so find the command line that it was made from: the
    // template that gives `args` again when the text at the place of `{seed}` is filled in.
    let fill = |template: &[String], seed: &str| {
        Vec::from_iter(template.iter().map(|word| word.replace("{seed}", seed)))
    };
    let gave_args = |template: &&Vec<String>| {
        let mut words = template.iter().zip(args);
        let seed = words.find_map(|(word, arg)| arg.get(word.find("{seed}")?..));
        seed.is_some_and(|rest| {
            let mut lengths = (1..=rest.len().min(SEED_DIGITS)).filter_map(|end| rest.get(..end));
            lengths.any(|seed| fill(template, seed) == args)
        })
    };
    let digest = blake3::hash(format!("{}\0{attempt}", args.join("\0")).as_bytes());
    let [a, b, c, d, ..] = *digest.as_bytes();
    let seed = u32::from_le_bytes([a, b, c, d]) >> 1;
    Some(fill(templates.iter().find(gave_args)?, &seed.to_string()))
}

fn program_of<'a>(problem: &'a Problem, case: &Case) -> Option<&'a Program> {
    let InputSource::Printed { rule, .. } = case.input else {
        return None;
    };
    match &problem.rules[rule].recipe {
        Recipe::Printed { program, .. } => Some(program),
        Recipe::Drawn { .. } => None,
    }
}

/// The file `name` of a batch. Leading zeros do not count, since generators pad the numbers of
/// their files in different ways.
fn picked(batch: &Printed, name: &str) -> Result<Data> {
    let same = |file: &str| file.trim_start_matches('0') == name.trim_start_matches('0');
    let file = batch.files.iter().find(|(file, _)| same(file));
    let missing = || Error::new(format!("the generator wrote no file `{name}`"));
    // A BAPCtools generator may print its input instead.
    let printed = (name.strip_suffix(".in") == Some(GENERATOR_CASE)).then_some(&batch.stdout);
    file.map(|(_, data)| data)
        .or(printed.filter(|it| !it.is_empty()))
        .cloned()
        .ok_or_else(missing)
}
