//! The rules that say which verdicts a Kattis package's submissions should get: the default of each
//! folder, such as `wrong_answer`, and the entries of `submissions.yaml`.

use globset::GlobMatcher;

use super::settings::KattisPackage;
use crate::problem::settings::Node;
use crate::problem::tree;
use judge_exec::error::{Error, Result, nearest};
use judge_exec::verdict::{Requirement, Verdict, VerdictSet};

pub const AC: VerdictSet = VerdictSet::of(&[Verdict::Ac]);
pub const TLE: VerdictSet = VerdictSet::of(&[Verdict::Tle]);
pub const NONE: VerdictSet = VerdictSet::of(&[]);
pub const WA: VerdictSet = VerdictSet::of(&[Verdict::Wa]);
/// Kattis's run-time error. The format has no MLE or OLE, so it includes them.
pub const RTE: VerdictSet = VerdictSet::of(&[Verdict::Re, Verdict::Mle, Verdict::Ole]);

/// What a folder of `submissions/` demands, if the format defines it.
pub fn of_folder(folder: &str, kattis: &KattisPackage) -> Option<Requirement> {
    // Every case must get AC or a `permitted` verdict, and some case a `required` one.
    let (permitted, required) = match folder {
        "accepted" => (AC, NONE),
        "wrong_answer" => (WA, WA),
        "time_limit_exceeded" if kattis.settings.legacy => (WA.union(TLE), TLE),
        "time_limit_exceeded" => (TLE, TLE),
        "run_time_error" if kattis.settings.legacy => (VerdictSet::ANY, RTE),
        "run_time_error" => (RTE, RTE),
        "partially_accepted" => (VerdictSet::ANY, NONE),
        "rejected" => (VerdictSet::ANY, VerdictSet::FAILURES),
        "brute_force" => (TLE.union(RTE), TLE.union(RTE)),
        _ => return None,
    };
    Some(Requirement {
        permitted: permitted.union(AC),
        required,
        ..Requirement::default()
    })
}

/// An entry of `submissions.yaml`: a glob, and the settings of the submissions that it matches.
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

    /// Whether the rule applies to the submission whose path below `submissions/` is `name`.
    pub fn covers(&self, name: &str) -> bool {
        tree::matches_within(&self.matcher, name)
    }

    /// Fails if this rule covers none of `names`, the entries of `submissions/`. Returns a warning
    /// instead if that does no harm. `all` is every rule of the file.
    pub fn refuse_unmatched(
        &self,
        kattis: &KattisPackage,
        all: &[Self],
        names: &[String],
    ) -> Result<Option<Error>> {
        if names.iter().any(|name| self.covers(name)) {
            return Ok(None);
        }
        let message = format!("`{}` matches no submission", self.pattern);
        let mut unmatched = self.key.error(message);
        let meant = nearest(&self.pattern, names.iter().map(String::as_str));
        if let Some(meant) = meant {
            unmatched = unmatched.help(format!("did you mean `{meant}`?"));
        }
        let is_typo = meant.is_some_and(|it| strsim::osa_distance(it, &self.pattern) <= 2);
        if !is_typo && self.only_refines(kattis, all)? {
            return Ok(Some(unmatched));
        }
        // What a folder of the format demands may be changed before it has any submission.
        match of_folder(&self.pattern, kattis) {
            Some(_) => Ok(None),
            None => Err(unmatched),
        }
    }

    /// Whether the pattern is aimed at a folder that the format does not define, and whose verdicts
    /// another rule sets. Real packages have such patterns that match nothing. They are harmless,
    /// since the other rule still checks those submissions.
    fn only_refines(&self, kattis: &KattisPackage, all: &[Self]) -> Result<bool> {
        let part = self.pattern.trim_start_matches(['*', '/']);
        for folder in kattis.entries("submissions")?.iter().filter(|it| it.is_dir) {
            let sets_verdicts =
                |it: &Self| it.pattern == folder.name && it.settings.has("permitted");
            let is_ruled = all.iter().any(sets_verdicts);
            if !is_ruled || of_folder(&folder.name, kattis).is_some() {
                continue;
            }
            let files = tree::files(&folder.path)?;
            let names_a_file = files.iter().any(|it| it.name.ends_with(part));
            if names_a_file || part.split('/').next() == Some(&folder.name) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The glob that `key` is. In this format `[` is an ordinary character, and spaces may pad the
/// alternatives of `{a, b}`.
pub fn matcher(key: &Node) -> Result<GlobMatcher> {
    let pieces = key.text()?.split_inclusive(['{', ',', '}']);
    let tight = pieces.map(|piece| match piece.strip_suffix([',', '}']) {
        Some(choice) => [choice.trim(), &piece[choice.len()..]].concat(),
        None => piece.to_owned(),
    });
    let pattern = String::from_iter(tight).replace('[', "[[]");
    tree::glob(pattern.trim_end_matches('/')).map_err(|error| key.locate(error))
}
