//! The list of sources, and the share that each has in each kind of search.

use std::path::Path;

use super::draws::Draws;
use super::mutation::Mutator;
use super::previews::FullSizeOrder;
use super::rules::InputRules;
use super::{Generator, Source, Turn};
use crate::feedback::Aim;
use crate::schedule::Share;
use crate::size::Numbers;
use crate::{Candidate, Dictionary, Domain, Pacing, SearchLimits};
use Kind::*;
use judge_exec::data::Data;
use judge_exec::error::{Error, Result, shown};
use judge_exec::process::interrupted;
use judge_spec::SearchSize::{Full, Medium, Preview, Small};

/// Most faults show on a tiny input, so a search opens with this many small draws and nothing else.
const OPENING: u64 = 256;
/// One in this many inputs for the instrumented builds is a new draw, and not a mutation.
const DRAWN_FOR_TRACING: u64 = 5;
/// However short its budget, `stress` tries this many draws of full size before it reports success.
const OWED_OF_FULL_SIZE: u64 = 3;
/// Mutations build on one another, so their results enter the corpus in small batches.
const MUTATION_BATCH: u64 = 16;
/// How many draws may go into finding one valid input to try the instrumented builds on.
const SAMPLE_DRAWS: u64 = 8;

/// Every source. The log, `--without` and the random streams go by these names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    SmallDraws,
    /// Thousands of tiny tests in one input, where the description has a count of tests.
    ManyTests,
    MediumDraws,
    FullDraws,
    /// The draws of full size in a smaller form, which shows which of them to try first.
    Previews,
    /// The problem's `generate` rules with new seeds, or the user's generator.
    Rules,
    /// Small draws with short numbers. A program may be slow on any long number, and inputs with
    /// those must not take all the time.
    ShortDraws,
    /// As `NoveltyMutations`, with short numbers.
    ShortMutations,
    NoveltyMutations,
    WorkMutations,
    TimeMutations,
    /// The pattern of a kept input, at full size.
    ScaledUp,
    /// Small draws from the description as it is written, since a learnt constraint may be too
    /// strong.
    Unnarrowed,
    /// Inputs with several names at an end of their range.
    SmallCorners,
    LargeCorners,
}

/// The sources of one kind of search, each with its weight, its counted cost and its first case.
type Mix = [(Kind, Share)];

const FOR_FAULTS: &Mix = &[
    (SmallDraws, Share::new(1.0, 1.0, 0)),
    (ManyTests, Share::new(20.0, 1000.0, OPENING)),
    (MediumDraws, Share::new(0.9, 15.0, OPENING)),
    (FullDraws, Share::new(2.8, 230.0, OPENING).fading()),
    (Previews, Share::new(1.45, 240.0, OPENING).fading()),
    (Rules, Share::new(2.2, 9.0, OPENING)),
    // If the opening was slow, the other sources will be too, so this one goes first.
    (ShortDraws, Share::new(1.0, 8.0, OPENING).catching_up()),
    (ShortMutations, Share::new(1.55, 12.0, OPENING)),
    (NoveltyMutations, Share::new(1.55, 1.8, OPENING)),
    (WorkMutations, Share::new(1.1, 5.5, OPENING)),
    (ScaledUp, Share::new(1.1, 185.0, 4 * OPENING).fading()),
    (Unnarrowed, Share::new(0.45, 4.5, OPENING)),
];
const FOR_SLOWEST: &Mix = &[
    (FullDraws, Share::new(1.0, 4.0, 0)),
    (WorkMutations, Share::new(1.0, 1.0, 0)),
    (ScaledUp, Share::new(1.0, 4.0, 0)),
    (TimeMutations, Share::new(1.0, 4.0, 0)),
    (Rules, Share::new(1.0, 4.0, 0)),
    (Unnarrowed, Share::new(0.16, 1.6, OPENING)),
];
const FOR_EXPLORING: &Mix = &[
    (NoveltyMutations, Share::new(1.4, 1.75, 0)),
    (WorkMutations, Share::new(1.0, 5.0, 0)),
];
const FOR_SMALL_CASES: &Mix = &[
    (SmallDraws, Share::new(2.0, 1.0, 0)),
    (SmallCorners, Share::new(1.0, 2.0, 0)),
    (MediumDraws, Share::new(1.0, 10.0, 0)),
    (NoveltyMutations, Share::new(2.0, 1.5, 0)),
    (WorkMutations, Share::new(0.7, 5.0, 0)),
    (Rules, Share::new(2.0, 4.0, 0)),
];
const FOR_LARGE_CASES: &Mix = &[
    (FullDraws, Share::new(10.0, 1.0, 0)),
    (LargeCorners, Share::new(5.0, 1.0, 0)),
    (ScaledUp, Share::new(3.0, 1.0, 0)),
    (ManyTests, Share::new(1.0, 1.0, 0)),
    (Rules, Share::new(1.0, 1.0, 0)),
];

/// The names of the sources that `stress` can do without.
pub fn source_names() -> impl Iterator<Item = String> {
    let kinds = FOR_FAULTS.iter().map(|row| row.0).chain([TimeMutations]);
    kinds.map(|kind| format!("{kind:?}"))
}

/// Whether a search makes inputs from those that it has kept.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Guidance {
    #[default]
    Feedback,
    Blind,
}

/// All that a problem has to make new inputs from.
pub struct Sources<'a> {
    /// Present if inputs can be drawn from the description.
    draws: Option<Draws<'a>>,
    /// Present if `draws` has learnt constraints. These draws have none.
    unnarrowed: Option<Draws<'a>>,
    rules: InputRules<'a>,
    pub mutator: Mutator<'a>,
}

impl<'a> Sources<'a> {
    /// `generator` alone, or else the problem's description and rules.
    pub fn new(
        domain: &'a Domain,
        seed: u64,
        generator: Option<&Generator>,
        dictionary: &'a Dictionary,
    ) -> Result<Self> {
        let rules = InputRules::new(domain, seed, generator)?;
        let mut draws = None;
        if let (Some(description), None) = (domain.description, generator) {
            match description.spec.draw_for_search(0, 0, Small, &interrupted) {
                Ok(_) => draws = Draws::of(domain, seed),
                Err(error) if rules.is_empty() => return Err(description.error(error)),
                Err(error) => {
                    let error = description.error(error);
                    let warning = error.during("only the rules' inputs are tried");
                    domain.harness.engine.left_undone(&warning);
                }
            }
        }
        Ok(Sources {
            draws,
            unnarrowed: None,
            rules,
            mutator: Mutator {
                domain,
                dictionary,
                seed,
            },
        })
    }

    /// For sources that draw from a narrowed description. `written` is the one that the user gave.
    pub fn add_unnarrowed(&mut self, written: &'a Domain) {
        self.unnarrowed = Draws::of(written, self.mutator.seed);
    }

    pub fn has_draws(&self) -> bool {
        self.draws.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.draws.is_none() && self.rules.is_empty()
    }

    /// A small valid input, if there is a description to draw one from.
    pub fn sample(&self) -> Result<Option<Data>> {
        let Some(draws) = &self.draws else {
            return Ok(None);
        };
        let draw = |index| draws.draw("sample", index, Small, Numbers::Any, &interrupted);
        let first = (0..SAMPLE_DRAWS).find_map(|index| draw(index).transpose());
        Ok(first.transpose()?.map(|candidate| candidate.input))
    }

    /// Inputs of every size, drawn and mutated.
    pub fn for_faults(&self, limits: SearchLimits, guidance: Guidance) -> Vec<Source<'_>> {
        let mut sources = Vec::new();
        for &(kind, share) in FOR_FAULTS {
            let is_guided = !matches!(
                kind,
                SmallDraws | ManyTests | MediumDraws | FullDraws | Rules | ShortDraws | Unnarrowed
            );
            if !self.has(kind) || is_guided && guidance == Guidance::Blind {
                continue;
            }
            let mut source = self.source(kind, share, limits);
            // Even a short search must meet some large inputs.
            if matches!(kind, MediumDraws | FullDraws | Rules) {
                source.share.first_case = share.first_case.min(limits.runs / 4);
            }
            if kind == FullDraws {
                source.owed_turns = OWED_OF_FULL_SIZE;
            }
            sources.push(source);
        }
        sources
    }

    /// Inputs of full size, and the mutations that lead to more work.
    pub fn for_slowest(&self, limits: SearchLimits) -> Vec<Source<'_>> {
        self.select(FOR_SLOWEST, limits, |kind| self.has(kind))
    }

    /// Small inputs alone, for learning what the programs can do. They need no description.
    pub fn for_exploring(&self, limits: SearchLimits) -> Vec<Source<'_>> {
        self.select(FOR_EXPLORING, limits, |_| true)
    }

    /// Candidates for the small cases of a suite. Mutations need no description, and the rules are
    /// left to the large cases if there is one.
    pub fn for_small_cases(&self, limits: SearchLimits) -> Vec<Source<'_>> {
        self.select(FOR_SMALL_CASES, limits, |kind| match kind {
            NoveltyMutations | WorkMutations => true,
            Rules => self.has(kind) && !self.has_draws(),
            _ => self.has(kind),
        })
    }

    pub fn for_large_cases(&self, limits: SearchLimits) -> Vec<Source<'_>> {
        self.select(FOR_LARGE_CASES, limits, |kind| self.has(kind))
    }

    fn select(
        &self,
        mix: &Mix,
        limits: SearchLimits,
        is_wanted: impl Fn(Kind) -> bool,
    ) -> Vec<Source<'_>> {
        let rows = mix.iter().filter(|row| is_wanted(row.0));
        Vec::from_iter(rows.map(|&(kind, share)| self.source(kind, share, limits)))
    }

    fn has(&self, kind: Kind) -> bool {
        match kind {
            Rules => !self.rules.is_empty(),
            Unnarrowed => self.unnarrowed.is_some(),
            ManyTests => self
                .draws
                .as_ref()
                .is_some_and(|it| it.description.spec.allows_many_tests()),
            _ => self.draws.is_some(),
        }
    }

    fn source(&self, kind: Kind, share: Share, limits: SearchLimits) -> Source<'_> {
        let is_timed = limits.pacing == Pacing::Timed;
        let order = FullSizeOrder::default();
        let mut source = Source::new(&format!("{kind:?}"), move |mut turn| {
            // Previews are ranked by the clock, which a counted search must not depend on.
            if kind == FullDraws && is_timed {
                turn.number = order.next(turn.corpus, limits.shard);
            }
            Ok(self.make(kind, turn)?.into())
        });
        source.share = share;
        source.batch = match kind {
            ShortMutations | NoveltyMutations | WorkMutations | TimeMutations => MUTATION_BATCH,
            // A timed search may end before a whole batch of large inputs does.
            ManyTests | FullDraws | Previews | ScaledUp if is_timed => 1,
            _ => source.batch,
        };
        source
    }

    /// The input of one turn of a source.
    fn make(&self, kind: Kind, turn: Turn) -> Result<Option<Candidate>> {
        let draw = |draws: &Option<Draws>, index, size, numbers| match draws {
            Some(draws) => draws.draw(turn.label, index, size, numbers, turn.cancel),
            None => Ok(None),
        };
        let plain = |size| draw(&self.draws, turn.number, size, Numbers::Any);
        // The first draws of each size are special, and the plain sources have made those.
        let later = |size, numbers| draw(&self.draws, turn.number + OPENING, size, numbers);
        // Where no mutation comes of a turn, an input is drawn instead.
        let traced_mutation = |aim, numbers| {
            let wants_draw =
                numbers == Numbers::Any && turn.number.is_multiple_of(DRAWN_FOR_TRACING);
            let mut child = None;
            if !(wants_draw && self.has_draws()) {
                child = self.mutator.child(turn, aim, numbers)?;
            }
            if child.is_none() {
                child = later(Small, Numbers::Any)?;
            }
            Ok(child.map(|it| Candidate { traced: true, ..it }))
        };
        let or_full_draw = |made: Option<Candidate>| match made {
            None => later(Full, Numbers::Any),
            made => Ok(made),
        };
        match kind {
            SmallDraws => plain(Small),
            ManyTests => self.drawn(|it| it.many_tests(turn)),
            SmallCorners | LargeCorners => self.drawn(|it| it.corner(turn, kind == LargeCorners)),
            MediumDraws => plain(Medium),
            FullDraws => plain(Full),
            Previews => {
                let preview_of = Some(turn.number);
                Ok(plain(Preview)?.map(|it| Candidate { preview_of, ..it }))
            }
            Rules => self.rules.input(turn),
            ShortDraws => later(Small, Numbers::Short),
            ShortMutations => traced_mutation(Aim::Novelty, Numbers::Short),
            NoveltyMutations => traced_mutation(Aim::Novelty, Numbers::Any),
            WorkMutations => traced_mutation(Aim::Work, Numbers::Any),
            TimeMutations => or_full_draw(self.mutator.child(turn, Aim::Time, Numbers::Any)?),
            ScaledUp => or_full_draw(self.mutator.scaled_up(turn)?),
            Unnarrowed => draw(&self.unnarrowed, turn.number, Small, Numbers::Any),
        }
    }

    fn drawn(
        &self,
        draw: impl FnOnce(&Draws) -> Result<Option<Candidate>>,
    ) -> Result<Option<Candidate>> {
        self.draws.as_ref().map_or(Ok(None), draw)
    }

    /// The error of a problem with no source. It names any description that lies in `folder`.
    pub fn missing(folder: &Path) -> Error {
        Error::new("there is nothing to make inputs from: no description and no generator")
            .help(remedy(folder))
    }

    /// The same, where there is only a guessed description and no validator.
    pub fn unvalidated(folder: &Path) -> Error {
        let message =
            "there is no description and no generator, and no validator vouches for the guess";
        Error::new(message).help(remedy(folder))
    }
}

fn remedy(folder: &Path) -> String {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.map(|entry| entry.path());
    let descriptions = files.filter(|path| path.extension() == Some("spec".as_ref()));
    match descriptions.min() {
        Some(path) => format!("if {0} describes the input, add --spec {0}", shown(&path)),
        None => "describe the input with --spec FILE, which `judge describe` helps to write, \
            or name a generator with --gen PROGRAM"
            .to_owned(),
    }
}
