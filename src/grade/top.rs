//! An *export* is the zip or folder of hand-ins that a teacher downloads from a course site. This
//! finds the folder in it that has an entry for each student, and tells from the entries' names
//! (their *labels*) which site made it.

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
    /// The site that has labelled the entries, if any has.
    pub site: Option<Site>,
}

impl Top {
    pub fn find(export: &Path, matcher: &Matcher) -> Result<Self> {
        let root = Entry::at(&export.canonicalize().unwrap_or(export.to_owned()));
        if !root.is_folder() && !root.is_zip() {
            let message = format!("{} is not a folder or a zip", shown(export));
            return Err(Error::new(message));
        }
        let name = if root.is_zip() {
            stem(&root.name)
        } else {
            &root.name
        };
        let mut top = Self::new(name, root.open(&mut 0).on_path("read", export)?);
        // Zipping a folder, or unpacking a zip, puts a folder around the students.
        while let [only] = &top.work(matcher)[..]
            && only.is_folder()
            && top.site.is_none()
        {
            let inner = Self::new(&only.name, only.children().on_path("read", export)?);
            if only.name != top.name && !inner.is_class(matcher) {
                break;
            }
            top = inner;
        }
        Ok(top.with_sections_joined(matcher))
    }

    /// The entries that could be a student's work, as opposed to a note or a roster beside them.
    fn work(&self, matcher: &Matcher) -> Vec<Entry> {
        let is_work = |entry: &&Entry| {
            entry.is_folder()
                || entry.is_zip()
                || matcher.is_source(&entry.name)
                || entry.name == GRADESCOPE_LIST
        };
        self.entries.iter().filter(is_work).cloned().collect()
    }

    /// Joins the sections of a course into one class, if every entry is itself a site's export.
    fn with_sections_joined(self, matcher: &Matcher) -> Self {
        let sections = self.work(matcher);
        if self.site.is_some() || sections.is_empty() {
            return self;
        }
        let mut joined = Vec::new();
        for entry in sections {
            let section = Self::new(&entry.name, entry.open(&mut 0).unwrap_or_default());
            if section.site.is_none() {
                return self;
            }
            joined.extend(section.entries);
        }
        Self::new(&self.name, joined)
    }

    /// Leaves out hidden files. Links at this level are the teacher's own, so they are followed.
    fn new(name: &str, mut entries: Vec<Entry>) -> Self {
        // A student's name may start with ". ", and a team's with anything.
        let is_hidden = |name: &str| {
            let is_dotted = name.starts_with('.') && !name.starts_with(". ");
            name == "__MACOSX"
                || name.starts_with("._")
                || is_dotted && Label::of(Site::Moodle, name).is_none()
        };
        entries.retain(|entry| !is_hidden(&entry.name));
        let entries = Vec::from_iter(entries.into_iter().map(Entry::followed));
        Self {
            name: name.to_owned(),
            site: site_of(&entries),
            entries,
        }
    }

    /// Whether this folder holds several people's work, rather than the parts of one person's.
    fn is_class(&self, matcher: &Matcher) -> bool {
        let has_list = self.entries.iter().any(|it| it.name == GRADESCOPE_LIST);
        if has_list || self.site.is_some() || !self.classroom_prefix().is_empty() {
            return true;
        }
        if let [only] = &self.entries[..] {
            let inside = only.children().unwrap_or_default();
            return only.is_folder() && Self::new(&only.name, inside).site.is_some();
        }
        // Classmates give their files the same names.
        let mut seen = HashSet::new();
        let mut repeats = false;
        for entry in &self.entries {
            if matcher.is_problem(stem(&entry.name)) {
                continue;
            }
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
        // A source file here whose name includes no student's suggests one person's hand-in.
        let is_loose_source = |entry: &Entry| {
            !entry.is_folder()
                && matcher.is_source(&entry.name)
                && matcher.split_student(&entry.name).is_none()
        };
        repeats && !self.entries.iter().any(is_loose_source)
    }

    /// The `ASSIGNMENT-` of GitHub Classroom, or an empty string. Classroom names each repository
    /// `ASSIGNMENT-USER`, and puts them in a folder `ASSIGNMENT-submissions`.
    pub fn classroom_prefix(&self) -> String {
        let folders = Vec::from_iter(self.entries.iter().filter(|it| it.is_folder()));
        let assignment = self.name.strip_suffix("-submissions").unwrap_or(&self.name);
        let named = format!("{assignment}-");
        let fits =
            |folder: &&Entry| folder.name.len() > named.len() && folder.name.starts_with(&named);
        if !folders.is_empty() && folders.iter().all(fits) {
            return named;
        }
        let is_repository = |folder: &&Entry| {
            let mut inside = folder.children().into_iter().flatten();
            inside.any(|it| it.name == ".git" || it.name == ".github")
        };
        let longest = self.common_prefixes().pop().unwrap_or_default();
        // Classroom spells an assignment in lower case, unlike a first name.
        if longest == longest.to_lowercase() && folders.iter().any(is_repository) {
            return longest;
        }
        String::new()
    }

    /// The prefixes that end in a hyphen and that all folders share, if there are several folders.
    pub fn common_prefixes(&self) -> Vec<String> {
        let folders = self.entries.iter().filter(|it| it.is_folder());
        let names = Vec::from_iter(folders.map(|it| &*it.name));
        if names.len() < 2 {
            return Vec::new();
        }
        common_prefixes(&names, '-')
    }

    /// The `ASSIGNMENT_` in front of Blackboard's user names. Both names may contain underscores,
    /// so it is the longest prefix that all entries share.
    pub fn blackboard_prefix(&self) -> String {
        let labels = labels(&self.entries, Site::Blackboard);
        let ids = Vec::from_iter(labels.iter().map(|label| label.id));
        common_prefixes(&ids, '_').pop().unwrap_or_default()
    }
}

fn labels(entries: &[Entry], site: Site) -> Vec<Label<'_>> {
    let names = entries.iter().map(|entry| &entry.name);
    names.filter_map(|name| Label::of(site, name)).collect()
}

/// The site whose pattern most entries fit, and in a tie the one with the strictest pattern. One
/// entry proves nothing, since the student chooses the end of its name.
fn site_of(entries: &[Entry]) -> Option<Site> {
    let mut best = None;
    let mut most = 0;
    for site in Label::SITES {
        let count = labels(entries, site).len();
        if count > most && (site != Site::Canvas || is_from_canvas(entries)) {
            best = Some(site);
            most = count;
        }
    }
    best
}

/// Canvas's pattern is so loose that a date or a course's number fits it. But Canvas makes no
/// folders, gives each id one name, and never has two files of one name in a hand-in.
fn is_from_canvas(entries: &[Entry]) -> bool {
    let labels = labels(entries, Site::Canvas);
    let is_file =
        |entry: &&Entry| !entry.is_folder() && Label::of(Site::Canvas, &entry.name).is_some();
    let is_most = entries.iter().filter(is_file).count() * 2 > entries.len();
    let mut names = HashMap::new();
    let is_consistent = labels
        .iter()
        .all(|it| *names.entry(it.id).or_insert(it.student) == it.student);
    let files = HashSet::<&str>::from_iter(labels.iter().map(|label| label.rest));
    is_most && is_consistent && (names.len() > 1 || files.len() == labels.len())
}

/// The proper prefixes of all `names` that end in `separator`, shortest first.
fn common_prefixes(names: &[&str], separator: char) -> Vec<String> {
    let first = names.first().copied().unwrap_or_default();
    let prefixes = first.match_indices(separator).map(|(at, _)| &first[..=at]);
    let is_common = |prefix: &&str| {
        names
            .iter()
            .all(|it| it.len() > prefix.len() && it.starts_with(prefix))
    };
    prefixes.filter(is_common).map(String::from).collect()
}

/// Adds the names of the sources near the top of `folder`, except those that every package has.
fn add_source_names(folder: &Entry, matcher: &Matcher, depth: usize, names: &mut HashSet<String>) {
    // How many levels of subfolders are searched: enough for `project/src/`.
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
