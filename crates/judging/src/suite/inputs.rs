//! Each case's input: read, drawn or printed.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::output_cache::OutputCache;
use super::redraw::{Redraws, Try};
use super::{Preparation, ReadyCase};
use crate::problem::{Case, CaseOptions, GENERATED, GENERATOR_CASE, InputSource, Problem, Recipe};
use crate::trial::{Harness, Printed};
use judge_exec::data::{Data, decode};
use judge_exec::error::{Context, Error, Result};
use judge_exec::process::{Cancel, Start, interrupted};
use judge_exec::program::{BuildError, Program, Runnable};
use judge_exec::store::Key;
use judge_spec::{Draw, Spacing};

/// The most cases that a warning about equal inputs names.
const REPEATS_NAMED: usize = 12;

/// Seeds lie below 2^31.
const SEED_DIGITS: usize = 10;

/// Makes the inputs of a problem's cases.
pub struct Inputs<'a> {
    harness: &'a Harness<'a>,
    may_use_disk: bool,
    /// `None` where a program that decides which inputs are legal cannot be built here.
    redraws: Option<Redraws<'a>>,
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
    pub fn new(harness: &'a Harness<'a>, preparation: Preparation) -> Result<Self> {
        let may_use_disk = preparation.may_use_disk;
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
        let mut filtered = (problem.cases.iter()).filter(|it| Redraws::applies(problem, it));
        let redraws = match Redraws::missing_program(harness) {
            None => Some(Redraws::new(harness, preparation)?),
            Some(_) if filtered.clone().next().is_none() => None,
            Some(who)
                if may_use_disk && filtered.all(|it| written(problem, it, "in").is_some()) =>
            {
                let message = format!("using the cases on disk, since {who} cannot be built here");
                engine.warn(&Error::new(message));
                None
            }
            Some(who) => {
                let message =
                    format!("{who} decides which cases the rules give, and cannot be built here");
                let help =
                    "install its toolchain, or commit the cases that `judge gen` writes elsewhere";
                return Err(Error::new(message).help(help));
            }
        };
        Ok(Self {
            harness,
            may_use_disk,
            redraws,
            generators,
            batches: Mutex::default(),
        })
    }

    pub fn make(&self, case: &Case, cancel: Cancel) -> Result<Data> {
        let problem = self.harness.problem;
        let from_disk = || Data::read_text(&written(problem, case, "in").unwrap_or_default());
        let generator = generator_of(problem, case).and_then(|it| self.generators.get(it));
        if let Some(input) = &case.made {
            return Ok(input.clone());
        }
        let attempt: &dyn Fn(Try) -> Result<Option<Data>> = match (&case.input, generator) {
            (InputSource::File(path), _) => return problem.read_input(regular_file(path)?),
            (InputSource::Drawn { rule, index, seed }, _) => &move |redraw| {
                draw(
                    self.harness,
                    &problem.rules[*rule].recipe,
                    *index,
                    *seed,
                    redraw,
                )
                .map(Some)
            },
            (
                InputSource::Printed { rule, args, pick },
                Some(CaseGenerator::Ready(runnable, cache)),
            ) => &move |redraw| {
                let args = reseeded(&problem.rules[*rule].recipe, args, redraw.number);
                let print = |args: Vec<String>| {
                    // The name keeps apart two cases of a generator that finds its own seed.
                    let key = runnable.key.with_settings(&args).with(&*case.name);
                    let print = || self.print(runnable, &args, pick.as_deref(), cancel);
                    cache.get_or_make(key.with_settings(pick), print)
                };
                args.map(print).transpose()
            },
            (InputSource::Printed { .. }, _) => return from_disk(),
        };
        match &self.redraws {
            _ if !Redraws::applies(problem, case) => {
                Ok(attempt(Try::default())?.unwrap_or_default())
            }
            Some(redraws) => {
                let generator = match generator {
                    Some(CaseGenerator::Ready(runnable, _)) => Some(runnable.key),
                    _ => None,
                };
                redraws.first_legal(case, generator, cancel, attempt)
            }
            None => from_disk(),
        }
    }

    /// What a generator prints, or else writes to the file `pick`.
    fn print(
        &self,
        generator: &Runnable,
        args: &[String],
        pick: Option<&str>,
        cancel: Cancel,
    ) -> Result<Data> {
        let generate = || self.harness.generate(generator, args, Start::Cold, cancel);
        if let Some(name) = pick {
            return picked(
                &*self.batch(generator.key.with_settings(args), generate)?,
                name,
            );
        }
        let (printed, problem) = (generate()?, self.harness.problem);
        // A package's own system takes an empty input, and so does a description that allows one.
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
        let generator =
            generator_of(self.harness.problem, case).and_then(|it| self.generators.get(it));
        let (
            InputSource::Printed {
                args,
                pick: Some(pick),
                ..
            },
            Some(CaseGenerator::Ready(runnable, cache)),
        ) = (&case.input, generator)
        else {
            return Ok(None);
        };
        let Some(name) = pick
            .strip_suffix(".in")
            .map(|stem| format!("{stem}.{extension}"))
        else {
            return Ok(None);
        };
        let key = runnable.key.with_settings(args);
        let file = cache.get_or_make(key.with(&*case.name).with(&name), || {
            let batch = self.batch(key, || {
                self.harness.generate(runnable, args, Start::Cold, cancel)
            })?;
            Ok(picked(&batch, &name).unwrap_or_default())
        })?;
        Ok(Some(file).filter(|it| !it.is_empty()))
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

/// Refuses a pipe or a device, since reading one may never end.
pub fn regular_file(path: &Path) -> Result<&Path> {
    match path.metadata() {
        Ok(about) if !about.is_file() => Err(Error::new("it is not a regular file").in_file(path)),
        _ => Ok(path),
    }
}

/// The arguments of a generator's try number `redraw`, or `None` if it takes no seed to change.
fn reseeded(recipe: &Recipe, args: &[String], redraw: u64) -> Option<Vec<String>> {
    let (
        Recipe::Printed {
            args: templates, ..
        },
        1..,
    ) = (recipe, redraw)
    else {
        return Some(args.to_vec());
    };
    // The template that gave `args` is the one that gives them again with the same seed.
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
    let digest = blake3::hash(format!("{}\0{redraw}", args.join("\0")).as_bytes());
    let [a, b, c, d, ..] = *digest.as_bytes();
    let seed = u32::from_le_bytes([a, b, c, d]) >> 1;
    Some(fill(templates.iter().find(gave_args)?, &seed.to_string()))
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

fn draw(harness: &Harness, recipe: &Recipe, index: u64, seed: u64, redraw: Try) -> Result<Data> {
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
        seed: seed + (redraw.number << 32),
        // The index picks the strategy, and some strategies are refused at every size.
        index: index + redraw.smaller.map_or(0, |_| redraw.number),
        strategy: *strategy,
        size: redraw.smaller.or(*size),
    };
    let case = description.spec.draw_case(&request, &interrupted);
    let case = case.map_err(|error| description.error(error))?;
    if let Some(warning) = case.shortfall {
        harness.engine.left_undone(&description.error(warning));
    }
    Data::spool(|sink| sink.write_all(&case.bytes)).context("cannot keep a drawn input")
}

/// Generators pad the numbers of their files in different ways.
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

/// Names the cases for which one generator printed the same input.
pub fn warn_of_repeats(harness: &Harness, cases: &[ReadyCase]) -> Result<()> {
    // A package may repeat a case on purpose, to have it in several groups.
    if !harness.problem.verify_answers {
        return Ok(());
    }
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
