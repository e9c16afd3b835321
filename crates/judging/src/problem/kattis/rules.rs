//! The entries of `submissions.yaml`, and the submissions that their patterns match.

use globset::GlobMatcher;

use super::expectations::of_folder;
use super::settings::KattisPackage;
use crate::problem::settings::Node;
use crate::problem::tree;
use judge_exec::error::{Error, Result, nearest};

/// An entry of `submissions.yaml`.
pub struct SubmissionRule {
    key: Node,
    pub pattern: String,
    matcher: GlobMatcher,
    pub settings: Node,
}

impl SubmissionRule {
    pub fn read_all(root: &Node) -> Result<Vec<Self>> {
        let rule = |(key, settings): &(Node, Node)| {
            settings.ignore(&["authors"]);
            Ok(Self {
                key: key.clone(),
                pattern: key.text()?.trim_end_matches('/').to_owned(),
                matcher: matcher(key)?,
                settings: settings.clone(),
            })
        };
        root.entries()?.iter().map(rule).collect()
    }

    /// `name` is a submission's path below `submissions/`.
    pub fn covers(&self, name: &str) -> bool {
        tree::matches_within(&self.matcher, name)
    }

    /// Fails for a rule that covers none of the entries of `submissions/`, which are `names`. Returns
    /// a warning if that does no harm.
    pub fn refuse_unmatched(
        &self,
        kattis: &KattisPackage,
        all: &[Self],
        names: &[String],
    ) -> Result<Option<Error>> {
        if names.iter().any(|name| self.covers(name)) {
            return Ok(None);
        }
        let mut unmatched = self
            .key
            .error(format!("`{}` matches no submission", self.pattern));
        let meant = nearest(&self.pattern, names.iter().map(String::as_str));
        if let Some(meant) = meant {
            unmatched = unmatched.help(format!("did you mean `{meant}`?"));
        }
        let is_slip = meant.is_some_and(|it| strsim::osa_distance(it, &self.pattern) <= 2);
        if !is_slip && self.only_refines(kattis, all)? {
            return Ok(Some(unmatched));
        }
        // What a folder of the format demands may be changed before it has any submission.
        match of_folder(&self.pattern, kattis) {
            Some(_) => Ok(None),
            None => Err(unmatched),
        }
    }

    /// Whether the pattern is aimed at a folder of the author's own, whose verdicts another rule
    /// sets. Real packages have such patterns that match nothing, and no submission goes unchecked.
    fn only_refines(&self, kattis: &KattisPackage, all: &[Self]) -> Result<bool> {
        let part = self.pattern.trim_start_matches(['*', '/']);
        for folder in kattis.entries("submissions")?.iter().filter(|it| it.is_dir) {
            let is_ruled = all
                .iter()
                .any(|it| it.pattern == folder.name && it.settings.has("permitted"));
            if !is_ruled || of_folder(&folder.name, kattis).is_some() {
                continue;
            }
            let names_a_file = tree::files(&folder.path)?
                .iter()
                .any(|it| it.name.ends_with(part));
            if names_a_file || part.split('/').next() == Some(&folder.name) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The format's globs have no classes, and spaces may pad their alternatives.
pub fn matcher(key: &Node) -> Result<GlobMatcher> {
    let pieces = key.text()?.split_inclusive(['{', ',', '}']);
    let tight = pieces.map(|piece| match piece.strip_suffix([',', '}']) {
        Some(choice) => [choice.trim(), &piece[choice.len()..]].concat(),
        None => piece.to_owned(),
    });
    let pattern = String::from_iter(tight).replace('[', "[[]");
    tree::glob(pattern.trim_end_matches('/')).map_err(|error| key.locate(error))
}
