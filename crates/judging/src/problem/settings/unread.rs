//! Records which keys of a settings file a package's loader has read, and makes errors of the rest.
//! So no setting is silently ignored, unless the loader declares it *harmless*.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use super::{Content, Node, unknown};
use judge_exec::error::{Error, Result};

/// What a loader has done with one key or value.
#[derive(Default)]
pub(super) struct Usage {
    mark: Cell<Mark>,
    /// The keys that were sought in this value, whether it has them or not.
    asked: RefCell<BTreeSet<String>>,
    /// Whether a YAML alias repeats this value. Its key may exist only for that, and go unread.
    pub is_aliased: Cell<bool>,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum Mark {
    #[default]
    Unread,
    Read,
    /// Nothing in or below it can change a verdict or a score.
    Harmless,
}

impl Usage {
    /// Raises the mark to `mark`. It is never lowered.
    pub fn mark(&self, mark: Mark) {
        self.mark.set(self.mark.get().max(mark));
    }

    pub fn note_asked(&self, key: &str) {
        if !self.asked.borrow().contains(key) {
            self.asked.borrow_mut().insert(key.to_owned());
        }
    }
}

impl Node {
    /// Declares keys harmless, with all that is below them. A path such as `tests/id` leads
    /// through each member of a list, and through each repeat of a key.
    pub fn ignore(&self, paths: &[&str]) {
        for path in paths {
            for map in self.items().iter().filter(|it| it.is_map()) {
                if let Some((key, rest)) = path.split_once('/') {
                    // The key on the way counts as read, so the other keys below it are checked.
                    map.entry(key);
                    map.named(key).iter().for_each(|it| it.1.ignore(&[rest]));
                } else {
                    for (key, _) in map.named(path) {
                        key.usage.mark(Mark::Harmless);
                    }
                }
            }
        }
    }

    /// Declares the whole value harmless.
    pub fn ignore_all(&self) {
        self.usage.mark(Mark::Harmless);
    }

    /// Declares the keys that have no value harmless.
    pub fn ignore_empty(&self) {
        let pairs = self.pairs().unwrap_or_default().iter();
        for (key, _) in pairs.filter(|(_, value)| value.is_null()) {
            key.usage.mark(Mark::Harmless);
        }
    }

    /// Fails if one of `keys` is present but unread. These are valid keys of the format, and `why`
    /// explains why they have no effect here.
    pub fn refuse_misplaced(&self, keys: &[&str], why: &str) -> Result<()> {
        let mut found = keys.iter().flat_map(|key| self.named(key).first().copied());
        match found.find(|(key, _)| key.usage.mark.get() == Mark::Unread) {
            Some((key, _)) => Err(key.error(format!("`{}` has no effect: {why}", key.name()))),
            None => Ok(()),
        }
    }

    /// Fails at the first key in or below this value that was neither read nor declared harmless.
    pub fn refuse_unread(&self) -> Result<()> {
        let mark = self.usage.mark.get();
        let pairs = match &*self.value {
            _ if mark == Mark::Harmless => return Ok(()),
            Content::Null => return Ok(()),
            Content::Map(pairs) => pairs,
            // The loader expected a map but got something else, as in `limits: 5`. `pairs` says so.
            _ if mark == Mark::Unread && !self.usage.asked.borrow().is_empty() => {
                return self.pairs().map(drop);
            }
            Content::List(items) => return items.iter().try_for_each(Node::refuse_unread),
            _ => return Ok(()),
        };
        for (key, value) in pairs {
            let is_repeat = || {
                let mut same = pairs.iter().filter(|it| it.0.name() == key.name());
                same.any(|it| it.0.usage.mark.get() == Mark::Read)
            };
            match key.usage.mark.get() {
                Mark::Harmless => {}
                Mark::Read => value.refuse_unread()?,
                Mark::Unread if is_repeat() => {
                    let error = key.error(format!("the key `{}` is repeated", key.name()));
                    return Err(error.help("remove or rename one of them"));
                }
                Mark::Unread if value.usage.is_aliased.get() => {}
                Mark::Unread => return Err(self.unknown_key(key)),
            }
        }
        Ok(())
    }

    fn unknown_key(&self, key: &Node) -> Error {
        let asked = self.usage.asked.borrow();
        let known = asked.iter().map(String::as_str);
        let known = Vec::from_iter(known.filter(|it| *it != key.name() && !it.is_empty()));
        key.locate(unknown("key", key.name(), &known))
    }

    /// The error for an unread key that is one letter off a key which the loader looked for and did
    /// not find. If loading has failed, that is the likeliest cause.
    pub fn misspelling(&self) -> Option<Error> {
        let pairs = match &*self.value {
            _ if self.usage.mark.get() == Mark::Harmless => return None,
            Content::List(items) => return items.iter().find_map(Node::misspelling),
            Content::Map(pairs) => pairs,
            _ => return None,
        };
        let asked = self.usage.asked.borrow();
        let is_absent = |name: &str| pairs.iter().all(|it| it.0.name() != name);
        let misspelt = |(key, value): &(Node, Node)| match key.usage.mark.get() {
            Mark::Read => value.misspelling(),
            Mark::Unread if !asked.contains(key.name()) => {
                let is_near = |name: &str| strsim::osa_distance(name, key.name()) == 1;
                let meant = asked.iter().find(|it| is_near(it) && is_absent(it))?;
                Some(key.locate(unknown("key", key.name(), &[meant])))
            }
            _ => None,
        };
        pairs.iter().find_map(misspelt)
    }
}

#[cfg(test)]
mod tests {
    use crate::problem::settings::{SettingsFile, Syntax};

    /// The complaint about `text`, for a loader that reads `limits.time` and ignores `notes`.
    fn complaint(text: &str) -> Option<String> {
        let root = Syntax::Yaml
            .parse(SettingsFile::new("a.yaml", text))
            .unwrap();
        root.ignore(&["notes", "limits/remark"]);
        root.get("limits.time");
        root.refuse_unread().err().map(|error| error.to_string())
    }

    #[test]
    fn what_is_left_over_is_an_error() {
        for (text, message) in [
            ("limits: {tiem: 1}", "a.yaml:1:10: unknown key `tiem`"),
            ("limits: 5", "a.yaml:1:9: expected keys with values"),
            (
                "limits:\nlimits:",
                "a.yaml:2:1: the key `limits` is repeated",
            ),
        ] {
            assert_eq!(complaint(text).as_deref(), Some(message));
        }
    }

    #[test]
    fn harmless_keys_and_anchors_are_not() {
        for text in [
            "notes: {a: 1}\nnotes: 2\nlimits: {time: 1, remark: x}",
            "usual: &a {time: 1}\nlimits: {<<: *a, time: 2}",
        ] {
            assert_eq!(complaint(text), None, "{text}");
        }
    }
}
