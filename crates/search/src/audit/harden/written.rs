//! The cases that `harden` has written, which a later run may replace.
//!
//! A case is its own if the note beside it says so, and its name still ends in its digest. The note
//! ends in a *stamp* of all that the choice depended on. While that holds, nothing is searched for.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::choice::Chosen;
use super::pool::Pool;
use super::{Added, Hardening, ProblemHardening};
use crate::audit::context::AuditContext;
use crate::candidate::digest;
use crate::{Candidate, Domain};
use judge_exec::data::{Data, EMBED_LIMIT, Excerpt};
use judge_exec::error::{Context, Result, shown};
use judge_exec::process::NEVER;
use judge_exec::store::Key;
use judge_judging::problem::{FOUND, InputSource, Problem};
use judge_judging::suite::save_found;

const LABEL: &str = "harden";
const OPENING: &str = "Added by `judge harden`";

/// The cases of earlier runs.
pub struct Written(Vec<WrittenCase>);

struct WrittenCase {
    name: Arc<str>,
    path: PathBuf,
    input: Data,
    digest: blake3::Hash,
    note: String,
}

/// A hash of all that the choice of cases depends on.
pub fn settings(context: &AuditContext, plan: Hardening) -> Key {
    let problem = context.harness.problem;
    let plan = Hardening {
        dry_run: false,
        ..plan
    };
    let mut key = context.harness.key().with(context.suite.fingerprint());
    key = key.with(format!("{plan:?}"));
    key = key.with(problem.description.as_ref().map_or("", |it| &it.text));
    for solution in context.accepted.iter().chain(&context.wrong) {
        key = key.with(solution.name()).with(solution.runnable.key);
    }
    let constraints = problem.subtasks.iter().map(|it| &it.constraints);
    let waivers = problem.waivers.iter().map(|it| &it.id);
    constraints.chain(waivers).fold(key, Key::with)
}

/// The last line of each note. It covers the cases too, so that it no longer holds if one is deleted.
fn stamp(settings: Key, digests: impl Iterator<Item = blake3::Hash>) -> String {
    let mut digests = Vec::from_iter(digests.map(|it| *it.as_bytes()));
    digests.sort_unstable();
    let key = digests.into_iter().fold(settings, Key::with);
    format!("Stamp: {}", &key.to_string()[..16])
}

impl Written {
    pub fn find(problem: &Problem) -> Result<Self> {
        let mut cases = Vec::new();
        let folder = problem.cases_dir.as_ref().map(|it| it.join(FOUND));
        for case in &problem.cases {
            // A group that picks a case by name, rather than with its whole folder, relies on it.
            let mut groups = problem.subtasks.iter();
            let is_picked = groups.any(|it| !it.lists_found && it.listed.contains(&case.name));
            if let InputSource::File(path) = &case.input
                && path.parent() == folder.as_deref()
                && !is_picked
                && let Ok(note) = fs::read_to_string(path.with_extension("desc"))
                && note.starts_with(OPENING)
                && (note.split_once("\nStamp: ")).is_none_or(|it| it.1.trim().lines().count() == 1)
            {
                let input = problem.read_input(path)?;
                let digest = digest(&input)?;
                if case.name.ends_with(&digest.to_hex()[..8]) {
                    let (name, path) = (case.name.clone(), path.clone());
                    cases.push(WrittenCase {
                        name,
                        path,
                        input,
                        digest,
                        note,
                    });
                }
            }
        }
        Ok(Written(cases))
    }

    pub fn left_out_of(&self, problem: &Problem) -> Problem {
        let mut rest = problem.clone();
        (rest.cases).retain(|case| self.0.iter().all(|it| it.name != case.name));
        rest
    }

    /// Those that are still valid.
    pub fn candidates(&self, domain: &Domain) -> Result<Vec<Candidate>> {
        let mut valid = Vec::new();
        for case in &self.0 {
            if domain.respaced(&case.input)?.is_ok() && domain.is_valid(&case.input, NEVER)? {
                valid.push(Candidate::new(case.input.clone(), "an earlier run"));
            }
        }
        Ok(valid)
    }

    pub fn were_chosen_under(&self, settings: Key) -> bool {
        let stamp = stamp(settings, self.0.iter().map(|it| it.digest));
        !self.0.is_empty() && self.0.iter().all(|it| it.note.contains(&stamp))
    }

    /// Writes the `chosen` entries, and only then removes the earlier cases that are not among them.
    pub fn replace(
        mut self,
        pool: &Pool,
        chosen: &[Chosen],
        settings: Key,
        dry_run: bool,
        report: &mut ProblemHardening,
    ) -> Result<()> {
        let digests = chosen.iter().map(|it| digest(pool.entries[it.0].input()));
        let digests: Vec<_> = digests.collect::<Result<_>>()?;
        let stamp = stamp(settings, digests.iter().copied());
        for ((at, settles), digest) in chosen.iter().zip(digests) {
            let entry = &pool.entries[*at];
            let (input, answer) = (entry.input(), &entry.case.answer);
            let origin = &entry.candidate.origin;
            let mut note = format!("{OPENING}, from {origin}. It settles these findings:\n");
            note.extend(settles.iter().map(|it| format!("- {}\n", it.message)));
            note += &format!("{stamp}\n");
            if let Some(earlier) = self.0.iter().position(|it| it.digest == digest) {
                let path = self.0.swap_remove(earlier).path;
                if !dry_run {
                    answer.save(&path.with_extension("ans"))?;
                    Data::from(note.as_str()).save(&path.with_extension("desc"))?;
                }
                continue;
            }
            let strategy = entry.candidate.strategy().filter(|_| entry.is_large);
            let label = strategy.map_or(LABEL.to_owned(), |it| format!("{LABEL}-{it}"));
            let save = || save_found(&pool.context.harness, &label, input, answer, &note);
            report.added.push(Added {
                path: (!dry_run).then(save).transpose()?.map(|it| shown(&it)),
                origin: origin.clone(),
                input: Excerpt::head(input, EMBED_LIMIT),
                answer: Excerpt::head(answer, EMBED_LIMIT),
                catches: settles.clone(),
            });
        }
        for case in self.0.iter().filter(|_| !dry_run) {
            let files = ["in", "ans", "desc"].map(|it| case.path.with_extension(it));
            for path in files.iter().filter(|it| it.exists()) {
                fs::remove_file(path).on_path("remove", path)?;
            }
        }
        report.kept = chosen.len() - report.added.len();
        report.removed = self.0.iter().map(|it| shown(&it.path)).collect();
        Ok(())
    }
}
