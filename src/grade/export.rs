//! Reads a course site's export: who the students are, and which of its entries are whose.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use yaml_rust2::{Yaml, YamlLoader};

use super::labels::{Label, Site};
use super::matching::{Matcher, stem};
use super::student::{Part, Student};
use super::tree::Entry;
use crate::data::decode;
use crate::error::{Context, Error, Result, shown};

/// Gradescope's list of who handed in each folder. It holds the autograder's results too.
const GRADESCOPE_LIST: &str = "submission_metadata.yml";
const LARGEST_LIST: u64 = 512 << 20;
/// What Blackboard puts after the time of an attempt to name its receipt.
const RECEIPT: &str = ".txt";
const LARGEST_RECEIPT: u64 = 1 << 20;
/// Files that cannot be opened, but are plainly someone's whole hand-in.
const OTHER_ARCHIVES: [&str; 5] = [".7z", ".rar", ".tar", ".tar.gz", ".tgz"];

/// The students of an export, and warnings about what is nobody's.
pub fn read(export: &Path, matcher: &Matcher) -> Result<(Vec<Student>, Vec<Error>)> {
    let top = Top::find(export, matcher)?;
    let mut reader = Reader {
        matcher,
        students: BTreeMap::new(),
        warnings: Vec::new(),
    };
    let mut entries = top.entries.clone();
    if let Some(list) = entries.iter().position(|it| it.name == GRADESCOPE_LIST) {
        let list = entries.remove(list);
        let added = reader.add_gradescope(&list, &mut entries);
        added.map_err(|error| error.during(GRADESCOPE_LIST))?;
    }
    let site = top.site();
    let (prefix, assignment) = (top.classroom_prefix(), top.blackboard_prefix());
    for entry in &entries {
        match Label::of(&entry.name, entry.is_folder()) {
            Some(label) if Some(label.site) == site => {
                reader.add_labelled(entry, &label, &assignment)
            }
            _ => reader.add_unlabelled(entry, &prefix, site.is_some()),
        }
    }
    let mut students = Vec::from_iter(reader.students.into_values());
    let repositories = top.common_prefixes();
    for student in &mut students {
        match student.site {
            Some(Site::Blackboard) => keep_last_attempt(student),
            None | Some(Site::Classroom) => add_user_names(student, &repositories),
            _ => {}
        }
    }
    Ok((students, reader.warnings))
}

/// The folder that has an entry for each student.
struct Top {
    name: String,
    entries: Vec<Entry>,
}

impl Top {
    fn find(export: &Path, matcher: &Matcher) -> Result<Self> {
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
        while let [only] = &top.entries[..]
            && only.is_folder()
            && Label::of(&only.name, true).is_none()
        {
            let inner = Self::new(&only.name, only.children().on_path("read", export)?);
            if only.name != top.name && !inner.is_class(matcher) {
                break;
            }
            top = inner;
        }
        Ok(top)
    }

    /// Links here are the teacher's own, so they are followed.
    fn new(name: &str, mut entries: Vec<Entry>) -> Self {
        // A student's name may start with a point, and a team's with anything.
        let is_hidden = |name: &str| {
            let is_dotted = name.starts_with('.') && !name.starts_with(". ");
            name == "__MACOSX"
                || name.starts_with("._")
                || is_dotted && Label::of(name, true).is_none()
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

    /// The site that named its entries. Canvas's pattern is loose enough for a name to fit it by
    /// chance, so most of them must.
    fn site(&self) -> Option<Site> {
        let labels = self
            .entries
            .iter()
            .filter_map(|it| Label::of(&it.name, it.is_folder()));
        let sites = Vec::from_iter(labels.map(|label| label.site));
        let is_most = sites.len() * 2 > self.entries.len();
        let surest = sites.iter().find(|&&site| site != Site::Canvas);
        surest.or(sites.first().filter(|_| is_most)).copied()
    }

    /// GitHub Classroom names each repository `ASSIGNMENT-USER`, in a folder `ASSIGNMENT-submissions`.
    fn classroom_prefix(&self) -> String {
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
            Some(longest) if folders.iter().any(is_repository) => longest,
            _ => String::new(),
        }
    }

    /// What several folders all start with, up to each hyphen, shortest first.
    fn common_prefixes(&self) -> Vec<String> {
        let folders = self.entries.iter().filter(|it| it.is_folder());
        common_prefixes(&Vec::from_iter(folders.map(|it| &*it.name)), '-')
    }

    /// The assignment's name and an underscore. Both it and a user's name may hold more of those.
    fn blackboard_prefix(&self) -> String {
        let labels = self
            .entries
            .iter()
            .filter_map(|it| Label::of(&it.name, it.is_folder()));
        let mut names = Vec::from_iter(labels.map(|label| label.id));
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

struct Reader<'a> {
    matcher: &'a Matcher<'a>,
    /// By their site and its id for them, or else by their name.
    students: BTreeMap<(Option<Site>, String), Student>,
    warnings: Vec<Error>,
}

impl Reader<'_> {
    fn student(&mut self, site: Option<Site>, id: &str, name: &str) -> &mut Student {
        let key = (site, if id.is_empty() { name } else { id }.to_owned());
        self.students.entry(key).or_insert_with(|| Student {
            name: name.to_owned(),
            site,
            id: id.to_owned(),
            ..Student::default()
        })
    }

    fn add_labelled(&mut self, entry: &Entry, label: &Label, assignment: &str) {
        let student = match label.site {
            Site::Blackboard => {
                let user = label.id.strip_prefix(assignment).unwrap_or(label.id);
                self.student(Some(label.site), user, user)
            }
            site => self.student(Some(site), label.id, label.student),
        };
        student.is_late |= label.is_late;
        student.parts.push(Part {
            entry: entry.clone(),
            name: label.rest.to_owned(),
            time: label.time,
        });
    }

    /// A folder, a zip or a source that is named after its student.
    fn add_unlabelled(&mut self, entry: &Entry, classroom_prefix: &str, has_site: bool) {
        let name = &*entry.name;
        let archive = OTHER_ARCHIVES.iter().find_map(|it| name.strip_suffix(it));
        let (student, own_name) = if entry.is_folder() {
            (name, String::new())
        } else if let Some((student, problem)) = self.matcher.split_student(name) {
            (student, format!("{problem}{}", &name[stem(name).len()..]))
        } else if entry.is_zip() {
            (stem(name), String::new())
        } else if entry.flaw().is_none() && (archive.is_some() || self.matcher.is_source(name)) {
            (archive.unwrap_or(stem(name)), name.to_owned())
        } else {
            let why = entry
                .flaw()
                .unwrap_or("belongs to no student, and is left out");
            return self.warnings.push(Error::new(format!("{name} {why}")));
        };
        let student = match student.strip_prefix(classroom_prefix) {
            Some(user) if !classroom_prefix.is_empty() => {
                self.student(Some(Site::Classroom), user, user)
            }
            _ => self.student(None, "", student),
        };
        if has_site {
            student.note(format!("{name} is not named as the site names hand-ins"));
        }
        student.parts.push(Part {
            entry: entry.clone(),
            name: own_name,
            time: 0,
        });
    }

    /// Gives each folder that the list names to all who handed it in, and takes it out of `entries`.
    fn add_gradescope(&mut self, list: &Entry, entries: &mut Vec<Entry>) -> Result<()> {
        let bytes = list.read(LARGEST_LIST).context("cannot read it")?;
        let bytes = bytes.ok_or(Error::new("it is too large"))?;
        let documents = YamlLoader::load_from_str(&decode(&bytes)?).context("it is not YAML")?;
        let submissions = documents.first().and_then(Yaml::as_hash);
        let submissions = submissions.ok_or(Error::new("it lists no submissions"))?;
        let mut folders = BTreeMap::from_iter(entries.drain(..).map(|it| (it.name.clone(), it)));
        for (folder, submission) in submissions {
            let submitters = submission[":submitters"]
                .as_vec()
                .filter(|it| !it.is_empty());
            let (Some(folder), Some(submitters)) = (folder.as_str(), submitters) else {
                continue;
            };
            let entry = folders.remove(folder);
            for (number, submitter) in submitters.iter().enumerate() {
                let [name, id, email] =
                    [":name", ":sid", ":email"].map(|key| match &submitter[key] {
                        Yaml::Integer(number) => number.to_string(),
                        other => other.as_str().unwrap_or_default().to_owned(),
                    });
                // Teachers type in the ids, so two students may share one.
                let key = (Some(Site::Gradescope), format!("{folder} {number}"));
                let part = |entry| Part {
                    entry,
                    name: String::new(),
                    time: 0,
                };
                let name = [&*name, &email, folder]
                    .into_iter()
                    .find(|it| !it.is_empty());
                let student = Student {
                    name: name.unwrap_or_default().to_owned(),
                    site: key.0,
                    id: if id.is_empty() { email.clone() } else { id },
                    aliases: vec![email.clone()],
                    parts: Vec::from_iter(entry.clone().map(part)),
                    ..Student::default()
                };
                self.students.insert(key, student);
            }
        }
        entries.extend(folders.into_values());
        Ok(())
    }
}

/// Blackboard exports every attempt, each with a receipt that has the student's name.
fn keep_last_attempt(student: &mut Student) {
    let last = student.parts.iter().map(|part| part.time).max();
    if student.parts.iter().any(|part| Some(part.time) != last) {
        student.note("made several attempts, and the last one counts".to_owned());
    }
    student.parts.retain(|part| Some(part.time) == last);
    let Some(receipt) = student.parts.iter().position(|part| part.name == RECEIPT) else {
        return;
    };
    let receipt = student.parts.remove(receipt).entry.read(LARGEST_RECEIPT);
    let receipt = receipt.ok().flatten().unwrap_or_default();
    let receipt = decode(&receipt).unwrap_or_default();
    // As in `Name: Ada Lovelace (ada01)`.
    let who = receipt
        .lines()
        .next()
        .and_then(|line| line.split_once(": "));
    if let Some((name, user)) = who.and_then(|it| it.1.trim().strip_suffix(')')?.rsplit_once(" ("))
    {
        (student.name, student.id) = (name.to_owned(), user.to_owned());
    }
}

/// A folder's name less any prefix that all folders share may be a user's name on GitHub.
fn add_user_names(student: &mut Student, prefixes: &[String]) {
    let folders = student.parts.iter().map(|part| &part.entry);
    for folder in folders.filter(|entry| entry.is_folder()) {
        let users = prefixes
            .iter()
            .filter_map(|prefix| folder.name.strip_prefix(prefix));
        student.aliases.extend(users.map(String::from));
    }
}
