//! Findings of `judge audit` that the setter has read, and accepts.

use globset::{Glob, GlobMatcher};

use super::Problem;
use super::document::Site;

#[derive(Debug, Clone)]
pub struct Waiver {
    pub id: String,
    /// An id may hold brackets that make no pattern.
    pattern: Option<GlobMatcher>,
    pub reason: String,
    pub site: Site,
}

impl Waiver {
    /// `id` is a finding's, or a pattern in which `*` matches anything.
    pub(super) fn new(id: &str, reason: &str, site: Site) -> Self {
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
