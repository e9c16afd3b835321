//! Which sources each kind of search uses, and in what shares.

use std::path::Path;

use super::draws::Draws;
use super::mutation::InputMutator;
use super::previews::FullSizeTurns;
use super::rules::InputRules;
use super::{Generator, NextInput, Source};
use crate::feedback::Aim;
use crate::size::Numbers;
use crate::{Candidate, Dictionary, Domain, Pacing, SearchLimits};
use judge_exec::data::Data;
use judge_exec::error::{Error, Result, shown};
use judge_exec::process::{Cancel, interrupted};
use judge_spec::SearchSize;

/// Most faults show on a tiny input, so a search opens with this many and nothing else.
const OPENING: u64 = 256;
/// One in this many inputs for the instrumented builds is a new draw, and not a mutation.
const DRAWN_FOR_TRACING: u64 = 5;
/// Far beyond the turns of the plain draws, so that no input is drawn twice.
const SHORT_TURNS: u64 = 1 << 39;
/// However short its budget, `stress` tries this many draws of full size before it reports success.
const OWED_OF_FULL_SIZE: u64 = 3;
const DESCRIPTION: &str = "the description";

// Each source's weight by cases, and by time. A timed search has `SMALL` and `NOVELTY` twice.
const SMALL: (f64, f64) = (1.0, 0.09);
const MEDIUM: (f64, f64) = (0.06, 0.08);
const PREVIEWS: (f64, f64) = (0.0, 0.13);
const FULL: (f64, f64) = (0.012, 0.25);
const RULES: (f64, f64) = (0.25, 0.2);
const NOVELTY: (f64, f64) = (0.8, 0.14);
const WORK: (f64, f64) = (0.2, 0.1);
const SCALED: (f64, f64) = (0.006, 0.1);
const UNNARROWED: (f64, f64) = (0.1, 0.04);
/// `--slowest` gives all its sources this, but for the small inputs, of which it takes more.
const EVEN: (f64, f64) = (0.25, 0.25);

/// Whether a search makes inputs from those that it has kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guidance {
    Feedback,
    Blind,
}

/// All that a problem has to make new inputs from.
pub struct Sources<'a> {
    /// The description, if inputs can be drawn from it.
    draws: Option<Draws<'a>>,
    rules: InputRules<'a>,
    pub mutations: InputMutator<'a>,
}

impl<'a> Sources<'a> {
    /// `generator` alone, or else the problem's description and rules.
    pub fn new(
        domain: &'a Domain,
        seed: u64,
        generator: Option<&Generator>,
        dictionary: Dictionary,
    ) -> Result<Self> {
        let (rules, mut draws) = (InputRules::new(domain, seed, generator)?, None);
        if let Some(description) = domain.description.filter(|_| generator.is_none()) {
            let origin = DESCRIPTION.to_owned();
            let first = description
                .spec
                .draw_for_search(0, 0, SearchSize::Small, &interrupted);
            match first.map_err(|it| description.error(it)) {
                Ok(_) => {
                    draws = Some(Draws {
                        domain,
                        description,
                        origin,
                        seed,
                    })
                }
                Err(error) if rules.is_empty() => return Err(error),
                Err(error) => domain
                    .harness
                    .engine
                    .left_undone(&error.during("only the rules' inputs are tried")),
            }
        }
        Ok(Sources {
            draws,
            rules,
            mutations: InputMutator {
                domain,
                dictionary,
                seed,
            },
        })
    }

    pub fn has_draws(&self) -> bool {
        self.draws.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.draws.is_none() && self.rules.is_empty()
    }

    /// The error of a problem with no source. It names any description that lies in `folder`.
    pub fn lack(folder: &Path) -> Error {
        Error::new("there is nothing to make inputs from: no description and no generator")
            .help(Self::remedy(folder))
    }

    /// The same, where there is only a guessed description and no validator.
    pub fn lack_of_trust(folder: &Path) -> Error {
        let message =
            "there is no description and no generator, and no validator vouches for the guess";
        Error::new(message).help(Self::remedy(folder))
    }

    fn remedy(folder: &Path) -> String {
        let files = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path());
        let descriptions = files.filter(|path| path.extension() == Some("spec".as_ref()));
        match descriptions.min() {
            Some(path) => format!("if {0} describes the input, add --spec {0}", shown(&path)),
            None => "describe the input with --spec FILE, which `judge describe` helps to write, \
                or name a generator with --gen PROGRAM"
                .to_owned(),
        }
    }

    /// A small valid input, if there is a description to draw one from.
    pub fn sample(&self) -> Result<Option<Data>> {
        let mut draws =
            (0..OPENING / 32).map(|turn| self.draw(turn, SearchSize::Small, &interrupted));
        let first = draws.find_map(Result::transpose).transpose()?;
        Ok(first.map(|it| it.input))
    }

    /// Small inputs that owe nothing to the corpus.
    pub fn blind(&self) -> Vec<Source<'_>> {
        self.drawn(SearchSize::Small, SMALL, 0)
            .into_iter()
            .chain(self.of_rules(0))
            .collect()
    }

    /// The same, with as many of medium size.
    pub fn assorted(&self) -> Vec<Source<'_>> {
        let medium = self.drawn(SearchSize::Medium, SMALL, 0);
        self.blind().into_iter().chain(medium).collect()
    }

    /// Small draws from the description as it is written, since a learnt constraint may be too strong.
    pub fn unnarrowed(domain: &'a Domain, seed: u64) -> Option<Source<'a>> {
        let draws = Draws {
            domain,
            description: domain.description?,
            origin: DESCRIPTION.to_owned(),
            seed,
        };
        let draw = move |turn, _: &_, cancel: Cancel| {
            Ok(draws.draw(turn, SearchSize::Small, cancel)?.into())
        };
        Some(Source::new(draw).with_share(UNNARROWED, OPENING))
    }

    /// Inputs of every size, drawn and mutated, for a search with these limits.
    pub fn for_faults(&self, limits: &SearchLimits, guidance: Guidance) -> Vec<Source<'_>> {
        let Some(small) = self.drawn(SearchSize::Small, SMALL, 0) else {
            return Vec::from_iter(self.of_rules(0));
        };
        // Even a short search must meet some large inputs.
        let opening = OPENING.min(limits.runs / 4);
        let mut sources = vec![small];
        sources.extend(self.drawn(SearchSize::Medium, MEDIUM, opening));
        match (limits.pacing, guidance) {
            (Pacing::Timed, Guidance::Feedback) => sources.extend(self.previewed(opening)),
            _ => {
                let full = self.drawn(SearchSize::Full, FULL, opening);
                sources.extend(full.map(|it| it.owing(OWED_OF_FULL_SIZE)));
            }
        }
        sources.extend(self.of_rules(opening));
        if let (Some(draws), Pacing::Timed) = (&self.draws, limits.pacing) {
            // Inputs with short numbers get time of their own, so that slow ones cannot take it all.
            let short = |turn: u64, _: &_, cancel: Cancel| {
                Ok(draws
                    .draw_with(
                        Numbers::Short,
                        turn + SHORT_TURNS,
                        SearchSize::Small,
                        cancel,
                    )?
                    .into())
            };
            // If the opening was slow, the other sources will be too.
            let mut short = Source::new(short).with_share(SMALL, OPENING);
            short.share.catches_up = true;
            sources.push(short);
            let mutated = self
                .mutated_with(Aim::Novelty, Numbers::Short)
                .with_share(NOVELTY, OPENING);
            sources.extend((guidance == Guidance::Feedback).then_some(mutated));
        }
        if guidance == Guidance::Feedback {
            sources.extend([
                self.mutated(Aim::Novelty).with_share(NOVELTY, OPENING),
                self.mutated(Aim::Work).with_share(WORK, OPENING),
                self.scaled_up()
                    .of_large_inputs(limits.pacing)
                    .with_share(SCALED, 4 * OPENING),
            ]);
        }
        sources
    }

    /// Small inputs alone, for learning what the programs can do.
    pub fn for_exploring(&self) -> Vec<Source<'_>> {
        let mutated = [(Aim::Novelty, NOVELTY), (Aim::Work, WORK)];
        mutated
            .map(|(aim, share)| self.mutated(aim).with_share(share, 0))
            .into()
    }

    pub fn for_slowest(&self) -> Vec<Source<'_>> {
        let Some(full) = self.drawn(SearchSize::Full, EVEN, 0) else {
            return Vec::from_iter(self.of_rules(0));
        };
        let mut sources = vec![full, self.mutated(Aim::Work).with_share((1.0, EVEN.1), 0)];
        sources
            .extend([self.scaled_up(), self.mutated(Aim::Time)].map(|it| it.with_share(EVEN, 0)));
        sources.extend(self.of_rules(0));
        sources
    }

    fn draw(&self, turn: u64, size: SearchSize, cancel: Cancel) -> Result<Option<Candidate>> {
        self.draws
            .as_ref()
            .map_or(Ok(None), |it| it.draw(turn, size, cancel))
    }

    fn drawn(&self, size: SearchSize, share: (f64, f64), from: u64) -> Option<Source<'_>> {
        let source = Source::new(move |turn, _, cancel| Ok(self.draw(turn, size, cancel)?.into()));
        self.draws.as_ref().map(|_| source.with_share(share, from))
    }

    /// Previews, and draws of full size in the order that those suggest. This goes by the clock.
    fn previewed(&self, from: u64) -> [Source<'_>; 2] {
        let previews = Source::new(|turn, _, cancel| {
            let drawn = self.draw(turn, SearchSize::Preview, cancel)?;
            Ok(drawn
                .map(|it| Candidate {
                    preview_of: Some(turn),
                    ..it
                })
                .into())
        });
        let turns = FullSizeTurns::default();
        let full = Source::new(move |_, corpus, cancel| {
            Ok(self
                .draw(turns.next(corpus), SearchSize::Full, cancel)?
                .into())
        });
        [(full.owing(OWED_OF_FULL_SIZE), FULL), (previews, PREVIEWS)].map(|(source, share)| {
            source
                .of_large_inputs(Pacing::Timed)
                .with_share(share, from)
        })
    }

    fn of_rules(&self, from: u64) -> Option<Source<'_>> {
        let source = Source::new(|turn, _, cancel| Ok(self.rules.input(turn, cancel)?.into()));
        (!self.rules.is_empty()).then(|| source.with_share(RULES, from))
    }

    /// Where no mutation comes of a turn, an input is drawn instead.
    fn mutated(&self, aim: Aim) -> Source<'_> {
        self.mutated_with(aim, Numbers::Any)
    }

    fn mutated_with(&self, aim: Aim, numbers: Numbers) -> Source<'_> {
        Source::mutating(move |turn, corpus, cancel| {
            let is_drawn = self.draws.is_some()
                && numbers == Numbers::Any
                && aim != Aim::Time
                && turn % DRAWN_FOR_TRACING == 0;
            let child =
                (!is_drawn).then(|| self.mutations.child(corpus, (aim, numbers), turn, cancel));
            // These turns lie far beyond those of the plain draws, so that none comes twice.
            let own_turn = turn + ((aim as u64 + 1) << 40);
            let candidate = match (child.transpose()?.flatten(), aim) {
                (None, Aim::Time) => self.draw(own_turn, SearchSize::Full, cancel)?,
                (None, _) => self.draw(own_turn, SearchSize::Small, cancel)?,
                (child, _) => child,
            };
            let traced = aim != Aim::Time;
            Ok(candidate.map(|it| Candidate { traced, ..it }).into())
        })
    }

    fn scaled_up(&self) -> Source<'_> {
        Source::new(|turn, corpus, cancel| {
            match self.mutations.scaled_up(corpus, turn, cancel)? {
                Some(candidate) => Ok(NextInput::Input(candidate)),
                None => Ok(self.draw(!turn >> 16, SearchSize::Full, cancel)?.into()),
            }
        })
    }
}
