//! Makes the *mutants* of the accepted solutions: copies with one small fault, such as `<=` for
//! `<`, that a good test suite should catch.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::audit::context::{AuditContext, Solution};
use crate::audit::mutation::{Grammar, LineDiff, Mutation, mutations};
use crate::audit::{Finding, FindingKind, Skipped};
use judge_exec::data::Data;
use judge_exec::error::{Context, Result};
use judge_exec::program::{BuildError, Built, ExtraFile, Origin, Program, Runnable};
use judge_exec::store::Key;
use judge_judging::problem::{self, Problem};
use judge_judging::trial::Harness;

/// An accepted solution with one small fault.
pub struct Mutant<'a> {
    pub original: &'a Solution,
    pub(super) source: Arc<SourceFile>,
    pub(super) mutation: Mutation,
    diff: LineDiff,
    /// The hash in its id. It covers the changed line's text and not its number, so that an id
    /// which the user has listed as acceptable (a *waiver*) outlasts edits to other lines.
    tag: String,
}

pub(super) struct SourceFile {
    file: PathBuf,
    /// What reports call it.
    name: String,
    pub text: Vec<u8>,
    pub grammar: Grammar,
}

impl Mutant<'_> {
    pub fn path(&self) -> &str {
        &self.source.name
    }

    fn subject(&self) -> String {
        format!("{}:{}", self.path(), self.tag)
    }

    pub fn id(&self) -> String {
        FindingKind::Mutant.id(&self.subject())
    }

    /// Its key in the cache, which covers all that its build depends on.
    pub fn key(&self) -> Key {
        let original = self.original;
        let key = original.runnable.key.with(&self.source.name);
        key.with_settings(&original.submission.program.flags)
            .with(self.mutation.apply(&self.source.text))
    }

    /// A build may wait for another, so this must not be called from a rayon task.
    pub fn build(&self, harness: &Harness) -> Built {
        self.build_text(harness, self.mutation.apply(&self.source.text))
    }

    /// Builds its original with `contents` in place of the mutated file.
    pub(super) fn build_text(&self, harness: &Harness, contents: Vec<u8>) -> Built {
        let original = &self.original.submission.program;
        let mut program = harness.engine.as_solution(original);
        program.standard = Some(self.original.runnable.standard);
        program.extras.push(ExtraFile {
            path: self.source.file.clone(),
            contents,
            compiled: false,
        });
        let languages = &harness.problem.languages;
        harness.engine.builder.build(&program, languages)
    }

    /// Builds the mutant. `None` if it does not compile.
    pub fn build_unless_refused(&self, harness: &Harness) -> Result<Option<Arc<Runnable>>> {
        match self.build(harness) {
            Ok(built) => Ok(Some(built)),
            Err(BuildError::Compile(_)) => Ok(None),
            Err(error) => Err(error.into_error(&self.id())),
        }
    }

    /// The audit's report of this mutant, for when no case catches it.
    pub fn finding(&self) -> Finding {
        let LineDiff {
            line,
            before,
            after,
        } = &self.diff;
        let message = format!("{}:{line}: `{before}` → `{after}`", self.path());
        Finding {
            file: Some(self.path().to_owned()),
            line: Some(*line),
            change: Some(self.mutation.change),
            diff: Some(self.diff.clone()),
            ..Finding::new(FindingKind::Mutant, &self.subject(), message)
        }
    }
}

/// All mutants, and the sources that have none or are only partly mutated.
pub fn of<'a>(context: &'a AuditContext) -> Result<(Vec<Mutant<'a>>, Vec<Skipped>)> {
    let mut mutants = Vec::new();
    let mut skipped = Vec::new();
    for original in &context.accepted {
        let files = source_files(context.harness.problem, &original.submission.program)?;
        if files.is_empty() {
            let reason = "only C, C++, Java, Python and Rust sources are mutated";
            skipped.push(Skipped::new(original.name(), reason));
        }
        for (file, grammar) in files {
            let source = SourceFile::read(original, file, grammar)?;
            match mutations(&source.text, grammar) {
                Err(reason) => skipped.push(Skipped::new(source.name, reason)),
                Ok(found) => {
                    skipped.extend(found.unparsed_line.map(|line| {
                        let reason = format!("a part does not parse, from line {line}");
                        Skipped::new(&source.name, reason + "; the rest is mutated")
                    }));
                    mutants.extend(tagged(original, Arc::new(source), found.list));
                }
            }
        }
    }
    Ok((mutants, skipped))
}

impl SourceFile {
    fn read(original: &Solution, file: PathBuf, grammar: Grammar) -> Result<Self> {
        let mut name = PathBuf::from(original.name());
        if let Origin::Path(root) = &original.submission.program.origin {
            name.extend(file.strip_prefix(root).unwrap_or(&file));
        }
        Ok(Self {
            name: name.to_string_lossy().into_owned(),
            text: Data::read_text(&file)?.to_vec().on_path("read", &file)?,
            file,
            grammar,
        })
    }
}

fn source_files(problem: &Problem, program: &Program) -> Result<Vec<(PathBuf, Grammar)>> {
    let Origin::Path(path) = &program.origin else {
        return Ok(Vec::new());
    };
    let by_extension = |file: &Path| Grammar::for_extension(file.extension()?.to_str()?);
    if path.is_dir() {
        let files = problem::files(path)?.into_iter().map(|entry| entry.path);
        let known = files.filter_map(|file| by_extension(&file).map(|grammar| (file, grammar)));
        return Ok(known.collect());
    }
    let language = (program.language.as_ref()).and_then(|name| problem.languages.named(name).ok());
    let extensions = language.into_iter().flat_map(|it| &it.extensions);
    let mut named = extensions.filter_map(|extension| Grammar::for_extension(extension));
    let grammar = named.next().or_else(|| by_extension(path));
    Ok(Vec::from_iter(grammar.map(|it| (path.clone(), it))))
}

/// Turns each mutation into a mutant with its `tag`. Mutations with the same text before and after
/// are told apart by their order.
fn tagged<'a>(
    original: &'a Solution,
    source: Arc<SourceFile>,
    list: Vec<Mutation>,
) -> Vec<Mutant<'a>> {
    let mut alike: HashMap<Key, usize> = HashMap::new();
    let mutant = |mutation: Mutation| {
        let diff = mutation.diff(&source.text);
        let key = Key::new(&diff.before).with(&diff.after);
        let occurrence = alike.entry(key).or_default();
        *occurrence += 1;
        Mutant {
            original,
            source: source.clone(),
            mutation,
            diff,
            tag: key.with(occurrence.to_string()).to_string()[..8].to_owned(),
        }
    };
    list.into_iter().map(mutant).collect()
}
