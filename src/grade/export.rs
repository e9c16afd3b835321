//! Reads a course site's export, which is a folder or zip of students' hand-ins: who the students
//! are, and which of its *entries* (files and folders) are whose.
//!
//! A *label* is what a site such as Moodle or Canvas puts in an entry's name to identify a student.

use std::collections::BTreeMap;
use std::path::Path;

use yaml_rust2::{Yaml, YamlLoader};

use super::labels::{Label, Site};
use super::matching::{Matcher, stem};
use super::student::{Part, Student};
use super::top::{GRADESCOPE_LIST, Top};
use super::tree::Entry;
use judge_exec::data::decode;
use judge_exec::error::{Context, Error, Result};

/// In bytes. Gradescope's list can be huge, since it holds the autograder's results too.
const LARGEST_LIST: u64 = 512 << 20;
/// What Blackboard puts after the time of an attempt to name its receipt.
const RECEIPT: &str = ".txt";
const LARGEST_RECEIPT: u64 = 1 << 20;
/// Files that cannot be opened, but are plainly someone's whole hand-in.
const OTHER_ARCHIVES: [&str; 5] = [".7z", ".rar", ".tar", ".tar.gz", ".tgz"];

/// The students of an export, and warnings about entries that belong to nobody. `matcher`
/// recognises the names of the problems and of source files.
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
    let prefix = top.classroom_prefix();
    let assignment = top.blackboard_prefix();
    for entry in &entries {
        match top.site.and_then(|site| Label::of(site, &entry.name)) {
            Some(label) => reader.add_labelled(entry, &label, &assignment),
            None => reader.add_unlabelled(entry, &prefix, top.site.is_some()),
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

struct Reader<'a> {
    matcher: &'a Matcher<'a>,
    /// Keyed by site, name and id. The id alone will not do, since a team may have some student's.
    students: BTreeMap<(Option<Site>, String, String), Student>,
    warnings: Vec<Error>,
}

impl Reader<'_> {
    fn student(&mut self, site: Option<Site>, id: &str, name: &str) -> &mut Student {
        let key = (site, name.to_owned(), id.to_owned());
        self.students.entry(key).or_insert_with(|| Student {
            name: name.to_owned(),
            site,
            id: id.to_owned(),
            ..Student::default()
        })
    }

    /// Gives an entry to the student that its label names. `assignment` is the prefix that
    /// Blackboard puts before each user name.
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

    /// Gives a folder, a zip or a source to the student that it is named after. `has_site` says
    /// that the export comes from a site, so that the missing label is worth a note.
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
        student.parts.push(Part::undated(entry, own_name));
    }

    /// Gives each folder in Gradescope's list to all who handed it in, and removes it from
    /// `entries`.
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
            let parts = Vec::from_iter(entry.map(|it| Part::undated(&it, String::new())));
            for (number, submitter) in submitters.iter().enumerate() {
                let [name, id, email] =
                    [":name", ":sid", ":email"].map(|key| match &submitter[key] {
                        Yaml::Integer(number) => number.to_string(),
                        other => other.as_str().unwrap_or_default().to_owned(),
                    });
                let site = Some(Site::Gradescope);
                let name = [&*name, &email, folder]
                    .into_iter()
                    .find(|it| !it.is_empty());
                let student = Student {
                    name: name.unwrap_or_default().to_owned(),
                    site,
                    id: if id.is_empty() { email.clone() } else { id },
                    aliases: vec![email.clone()],
                    parts: parts.clone(),
                    ..Student::default()
                };
                // The id is no key here: teachers type it in, so two students may share one.
                let key = (site, folder.to_owned(), number.to_string());
                self.students.insert(key, student);
            }
        }
        entries.extend(folders.into_values());
        Ok(())
    }
}

/// Drops all but the last attempt, since Blackboard exports every one. Each has a text file, its
/// receipt, from which the student's name is taken.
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
    if let Some((name, user)) = name_on_receipt(&receipt) {
        student.name = name.to_owned();
        student.id = user.to_owned();
    }
}

/// The name and the user in a receipt's first line, such as `Name: Ada Lovelace (ada01)`.
fn name_on_receipt(receipt: &str) -> Option<(&str, &str)> {
    let (_, who) = receipt.lines().next()?.split_once(": ")?;
    who.trim().strip_suffix(')')?.rsplit_once(" (")
}

/// Adds as aliases the student's folder names without each of the `prefixes` that all folders
/// share. One of these may be their user name on GitHub.
fn add_user_names(student: &mut Student, prefixes: &[String]) {
    let folders = student.parts.iter().map(|part| &part.entry);
    for folder in folders.filter(|entry| entry.is_folder()) {
        let users = prefixes
            .iter()
            .filter_map(|prefix| folder.name.strip_prefix(prefix));
        student.aliases.extend(users.map(String::from));
    }
}
