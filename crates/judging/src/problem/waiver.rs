//! Waivers: findings of `judge audit` that the problem's author has read, and accepts.

use globset::{Glob, GlobMatcher};

use super::Problem;
use super::settings::Location;

/// An entry of `waive` in `judge.toml`.
#[derive(Debug, Clone)]
pub struct Waiver {
    pub id: String,
    /// `None` if the id is not a valid glob.
    pattern: Option<GlobMatcher>,
    pub reason: String,
    /// Where it stands in the file, for the warning that it matches no finding.
    pub site: Location,
}

impl Waiver {
    /// `id` is a finding's, or a pattern in which `*` matches anything.
    pub(super) fn new(id: &str, reason: &str, site: Location) -> Self {
        Self {
            id: id.to_owned(),
            pattern: Glob::new(id).ok().map(|glob| glob.compile_matcher()),
            reason: reason.to_owned(),
            site,
        }
    }

    pub fn covers(&self, id: &str) -> bool {
        self.id == id || self.pattern.as_ref().is_some_and(|it| it.is_match(id))
    }
}

impl Problem {
    pub fn waiver_of(&self, id: &str) -> Option<&Waiver> {
        self.waivers.iter().find(|waiver| waiver.covers(id))
    }
}
