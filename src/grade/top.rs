//! Finds the level of an export at which each entry is a student's, and which site has named them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::labels::{Label, Site};
use super::matching::{Matcher, stem};
use super::tree::Entry;
use judge_exec::error::{Context, Error, Result, shown};

/// Gradescope's list of who handed in each folder.
pub const GRADESCOPE_LIST: &str = "submission_metadata.yml";

/// The folder that has an entry for each student.
pub struct Top {
    name: String,
    pub entries: Vec<Entry>,
}

impl Top {
    pub fn find(export: &Path, matcher: &Matcher) -> Result<Self> {
        let root = Entry::at(&export.canonicalize().unwrap_or(export.to_owned()));
        let entries = match root {
            _ if root.is_folder() => root.children(),
            _ if root.is_zip() => root.unzipped(&mut 0),
            _ => {
                return Err(Error::new(format!(
                    "{} is not a folder or a zip",
                    shown(export)
                )));
            }
        };
        let name = if root.is_zip() {
            stem(&root.name)
        } else {
            &root.name
        };
        let mut top = Self::new(name, entries.on_path("read", export)?);
        // Zipping a folder, or unpacking a zip, puts a folder around the students.
        while let [only] = &top.work(matcher)[..]
            && only.is_folder()
            && top.site().is_none()
        {
            let inner = Self::new(&only.name, only.children().on_path("read", export)?);
            if only.name != top.name && !inner.is_class(matcher) {
                break;
            }
            top = inner;
        }
        Ok(top.with_sections_joined(matcher))
    }

    /// The entries that could be someone's work, which a note or a roster beside them is not.
    fn work(&self, matcher: &Matcher) -> Vec<Entry> {
        let is_work = |entry: &&Entry| {
            entry.is_folder()
                || entry.is_zip()
                || matcher.is_source(&entry.name)
                || entry.name == GRADESCOPE_LIST
        };
        self.entries.iter().filter(is_work).cloned().collect()
    }

    /// If every entry is itself a site's export, as for the sections of a course, they are one class.
    fn with_sections_joined(self, matcher: &Matcher) -> Self {
        if self.site().is_some() {
            return self;
        }
        let section = |entry: &Entry| {
            let inside = if entry.is_zip() {
                entry.unzipped(&mut 0)
            } else {
                entry.children()
            };
            let section = Self::new(&entry.name, inside.ok()?);
            section.site().map(|_| section.entries)
        };
        match Option::<Vec<_>>::from_iter(self.work(matcher).iter().map(section)) {
            Some(sections) if !sections.is_empty() => Self {
                entries: sections.concat(),
                ..self
            },
            _ => self,
        }
    }

    /// Links here are the teacher's own, so they are followed.
    fn new(name: &str, mut entries: Vec<Entry>) -> Self {
        // A student's name may start with a point, and a team's with anything.
        let is_hidden = |name: &str| {
            let is_dotted = name.starts_with('.') && !name.starts_with(". ");
            name == "__MACOSX"
                || name.starts_with("._")
                || is_dotted && Label::of(Site::Moodle, name).is_none()
        };
        entries.retain(|entry| !is_hidden(&entry.name));
        Self {
            name: name.to_owned(),
            entries: entries.into_iter().map(Entry::followed).collect(),
        }
    }

    /// Whether it holds several people's work, and not the parts of one person's.
    fn is_class(&self, matcher: &Matcher) -> bool {
        let has_list = self.entries.iter().any(|it| it.name == GRADESCOPE_LIST);
        if has_list || self.site().is_some() || !self.classroom_prefix().is_empty() {
            return true;
        }
        if let [only] = &self.entries[..] {
            let inside = only.children().unwrap_or_default();
            return only.is_folder() && Self::new(&only.name, inside).site().is_some();
        }
        // Classmates give their files the same names.
        let mut seen = HashSet::new();
        let mut repeats = false;
        for entry in self
            .entries
            .iter()
            .filter(|it| !matcher.is_problem(stem(&it.name)))
        {
            let mut names = HashSet::new();
            if entry.is_zip() {
                names.insert(".zip".to_owned());
            } else if entry.is_folder() {
                add_source_names(entry, matcher, 0, &mut names);
            } else if let Some((_, problem)) = matcher.split_student(&entry.name) {
                names.insert(problem.to_owned());
            }
            repeats |= names.iter().any(|name| seen.contains(name));
            seen.extend(names);
        }
        let is_own_source = |it: &Entry| {
            !it.is_folder()
                && matcher.is_source(&it.name)
                && matcher.split_student(&it.name).is_none()
        };
        repeats && !self.entries.iter().any(is_own_source)
    }

    fn labels(&self, site: Site) -> Vec<Label<'_>> {
        let names = self.entries.iter().map(|entry| &entry.name);
        names.filter_map(|name| Label::of(site, name)).collect()
    }

    /// The site whose pattern most entries fit. A student chooses the end of an entry's name, which
    /// may fit another site's.
    pub fn site(&self) -> Option<Site> {
        let mut sites = Vec::from(Label::SITES);
        sites.retain(|&site| site != Site::Canvas || self.is_from_canvas());
        let counts = sites
            .into_iter()
            .rev()
            .map(|site| (site, self.labels(site).len()));
        let (site, count) = counts.max_by_key(|(_, count)| *count)?;
        (count > 0).then_some(site)
    }

    /// Canvas's pattern is so loose that a date or a course's number fits it. But Canvas makes no
    /// folders, gives each id one name, and never has two files of one name in a hand-in.
    fn is_from_canvas(&self) -> bool {
        let labels = self.labels(Site::Canvas);
        let is_file =
            |entry: &&Entry| !entry.is_folder() && Label::of(Site::Canvas, &entry.name).is_some();
        let is_most = self.entries.iter().filter(is_file).count() * 2 > self.entries.len();
        let mut names = HashMap::new();
        let is_consistent = labels
            .iter()
            .all(|it| *names.entry(it.id).or_insert(it.student) == it.student);
        let files = HashSet::<&str>::from_iter(labels.iter().map(|label| label.rest));
        is_most && is_consistent && (names.len() > 1 || files.len() == labels.len())
    }

    /// GitHub Classroom names each repository `ASSIGNMENT-USER`, in a folder `ASSIGNMENT-submissions`.
    pub fn classroom_prefix(&self) -> String {
        let folders = Vec::from_iter(self.entries.iter().filter(|it| it.is_folder()));
        let named = format!(
            "{}-",
            self.name.strip_suffix("-submissions").unwrap_or(&self.name)
        );
        let fits =
            |folder: &&Entry| folder.name.len() > named.len() && folder.name.starts_with(&named);
        if !folders.is_empty() && folders.iter().all(fits) {
            return named;
        }
        let is_repository = |folder: &&Entry| {
            let mut inside = folder.children().into_iter().flatten();
            inside.any(|it| it.name == ".git" || it.name == ".github")
        };
        match self.common_prefixes().pop() {
            // Classroom spells an assignment in lower case, unlike a first name.
            Some(longest)
                if longest == longest.to_lowercase() && folders.iter().any(is_repository) =>
            {
                longest
            }
            _ => String::new(),
        }
    }

    /// What several folders all start with, up to each hyphen, shortest first.
    pub fn common_prefixes(&self) -> Vec<String> {
        let folders = self.entries.iter().filter(|it| it.is_folder());
        common_prefixes(&Vec::from_iter(folders.map(|it| &*it.name)), '-')
    }

    /// The assignment's name and an underscore. Both it and a user's name may hold more of those.
    pub fn blackboard_prefix(&self) -> String {
        let mut names = Vec::from_iter(self.labels(Site::Blackboard).iter().map(|label| label.id));
        names.dedup();
        if let [only] = names[..] {
            names.push(only);
        }
        common_prefixes(&names, '_').pop().unwrap_or_default()
    }
}

fn common_prefixes(names: &[&str], separator: char) -> Vec<String> {
    let [first, _, ..] = names else {
        return Vec::new();
    };
    let prefixes = first.match_indices(separator).map(|(at, _)| &first[..=at]);
    let is_common = |prefix: &&str| {
        names
            .iter()
            .all(|it| it.len() > prefix.len() && it.starts_with(prefix))
    };
    prefixes.filter(is_common).map(String::from).collect()
}

/// The names of the sources near the top of `folder`, but for those that any package has.
fn add_source_names(folder: &Entry, matcher: &Matcher, depth: usize, names: &mut HashSet<String>) {
    const DEEPEST: usize = 2;
    for entry in folder.children().into_iter().flatten() {
        if entry.is_folder() && depth < DEEPEST && !entry.name.starts_with('.') {
            add_source_names(&entry, matcher, depth + 1, names);
        } else if matcher.is_source(&entry.name)
            && !["__init__", "package-info"].contains(&stem(&entry.name))
        {
            names.insert(entry.name.to_lowercase());
        }
    }
}
