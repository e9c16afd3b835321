//! Reads a course site's export: who the students are, and which files each one handed in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, shown};
use crate::problem::{TreeEntry, children, file_name, is_zip, natural_key, unpack, unpack_at_most};

/// Limits on one student's hand-in, so that nobody can hold up the class.
const MOST_FILES: usize = 5000;
const MOST_DEPTH: usize = 12;
const MOST_ZIPS: usize = 50;
const LARGEST_ZIP: u64 = 256 << 20;
/// Folders that tools fill, and that hold none of the student's own sources.
const TOOL_FOLDERS: [&str; 5] = [
    "node_modules",
    "__pycache__",
    "target",
    "venv",
    "CMakeFiles",
];

/// One student, and all that they handed in.
#[derive(Default)]
pub struct HandIn {
    pub name: String,
    pub files: Vec<HandedFile>,
    pub notes: Vec<String>,
    zips_opened: usize,
}

/// A file of a hand-in.
pub struct HandedFile {
    /// Its path within the hand-in, without what the site has put in front of it.
    pub name: String,
    pub path: PathBuf,
    /// Canvas's number for the upload, which grows with time.
    pub upload: Option<u64>,
}

/// What the name of an entry at the top of an export says.
#[derive(Debug, PartialEq)]
struct Label<'a> {
    student: &'a str,
    /// The site's number for the student, which tells namesakes apart.
    id: &'a str,
    upload: Option<u64>,
    /// The name that the student gave it.
    rest: &'a str,
}

impl<'a> Label<'a> {
    /// `NAME_ID_assignsubmission_file_REST`
    fn moodle(entry: &'a str) -> Option<Self> {
        let (who, what) = entry.split_once("_assignsubmission_")?;
        let (student, id) = who.rsplit_once('_')?;
        Some(Self {
            student,
            id,
            upload: None,
            rest: what.split_once('_').map_or("", |it| it.1),
        })
    }

    /// `NAME_ID_UPLOAD_REST`, with `LATE` after the name if it was late.
    fn canvas(entry: &'a str) -> Option<Self> {
        entry.match_indices('_').find_map(|(at, _)| {
            let mut parts = entry[at + 1..].splitn(3, '_');
            let (id, upload, rest) = (parts.next()?, parts.next()?, parts.next()?);
            let student = &entry[..at];
            let on_time = student
                .strip_suffix("_LATE")
                .or(student.strip_suffix("_late"));
            id.parse::<u64>().ok()?;
            Some(Self {
                student: on_time.unwrap_or(student),
                id,
                upload: Some(upload.parse().ok()?),
                rest,
            })
        })
    }

    fn of_site(entry: &'a TreeEntry) -> Option<Self> {
        Self::moodle(&entry.name).or_else(|| Self::canvas(&entry.name).filter(|_| !entry.is_dir))
    }
}

/// The students of an export in natural order, and warnings about files that are nobody's.
/// `student_of` gives the student that a loose source file is named after.
pub fn read(
    export: &Path,
    student_of: &dyn Fn(&str) -> Option<String>,
) -> Result<(Vec<HandIn>, Vec<Error>)> {
    let (root, entries) = top_of(export, student_of)?;
    let prefix = assignment_prefix(&root, &entries);
    let is_from_site = entries.iter().any(|it| Label::of_site(it).is_some());
    let (mut class, mut warnings) = (BTreeMap::<_, HandIn>::new(), Vec::new());
    for entry in &entries {
        let own_name = entry.name.strip_prefix(&prefix).unwrap_or(&entry.name);
        let student = match () {
            () if entry.is_dir => Some(own_name.to_owned()),
            () if is_zip(&entry.path) => Some(own_name[..own_name.len() - ".zip".len()].to_owned()),
            () => student_of(&entry.name).filter(|_| !is_from_site),
        };
        let plain = student.as_deref().map(|student| Label {
            student,
            id: "",
            upload: None,
            rest: if entry.is_dir || is_zip(&entry.path) {
                ""
            } else {
                &entry.name
            },
        });
        let Some(label) = Label::of_site(entry).or(plain) else {
            warnings.push(Error::new(format!(
                "{} belongs to no student, and is left out",
                entry.name
            )));
            continue;
        };
        let key = (
            natural_key(&label.student.to_lowercase()),
            label.student.to_owned(),
            label.id.to_owned(),
        );
        let hand_in = class.entry(key).or_default();
        hand_in.name = label.student.to_owned();
        hand_in.add(entry, label.rest.to_owned(), label.upload, 0);
    }
    let names = Vec::from_iter(class.values().map(|it| it.name.clone()));
    for ((_, name, id), hand_in) in &mut class {
        if !id.is_empty() && names.iter().filter(|it| *it == name).count() > 1 {
            hand_in.name = format!("{name} ({id})");
        }
    }
    Ok((class.into_values().collect(), warnings))
}

/// The folder that has an entry for each student, and those entries.
fn top_of(
    export: &Path,
    student_of: &dyn Fn(&str) -> Option<String>,
) -> Result<(PathBuf, Vec<TreeEntry>)> {
    if !is_zip(export) && !export.is_dir() {
        return Err(Error::new(format!(
            "{} is not a folder or a zip",
            shown(export)
        )));
    }
    let root = if is_zip(export) {
        unpack(export)?
    } else {
        export.to_owned()
    };
    let entries = children(&root)?;
    // Zipping a folder puts that folder around the students. But a lone folder of sources is the
    // only student, and so is any lone folder that the user can see.
    if let [only] = &entries[..]
        && only.is_dir
        && Label::of_site(only).is_none()
    {
        let inner = children(&only.path)?;
        let is_source = |it: &TreeEntry| !it.is_dir && student_of(&it.name).is_some();
        let is_class = is_zip(export) && !inner.iter().any(is_source);
        if is_class || inner.iter().any(|it| Label::of_site(it).is_some()) {
            return Ok((only.path.clone(), inner));
        }
    }
    Ok((export.with_extension(""), entries))
}

/// GitHub Classroom names each repository `ASSIGNMENT-USER`, in a folder `ASSIGNMENT-submissions`.
fn assignment_prefix(root: &Path, entries: &[TreeEntry]) -> String {
    let folders = Vec::from_iter(entries.iter().filter(|it| it.is_dir));
    let fits = |prefix: &str| {
        (folders.iter()).all(|it| it.name.len() > prefix.len() && it.name.starts_with(prefix))
    };
    let name = file_name(root);
    let named = format!("{}-", name.strip_suffix("-submissions").unwrap_or(&name));
    if !folders.is_empty() && fits(&named) {
        return named;
    }
    let is_repository = |it: &&TreeEntry| {
        [".git", ".github"]
            .iter()
            .any(|name| it.path.join(name).exists())
    };
    if folders.len() < 2 || !folders.iter().any(is_repository) {
        return String::new();
    }
    let first = &folders[0].name;
    let mut prefixes = first.rmatch_indices('-').map(|(at, _)| &first[..=at]);
    prefixes.find(|it| fits(it)).unwrap_or_default().to_owned()
}

impl HandIn {
    pub fn empty(name: String) -> Self {
        Self {
            name,
            notes: vec!["handed in nothing".to_owned()],
            ..Self::default()
        }
    }

    /// Adds a file, or all that a folder or a zip holds. What cannot be read becomes a note.
    fn add(&mut self, entry: &TreeEntry, name: String, upload: Option<u64>, depth: usize) {
        let called = if name.is_empty() { &entry.name } else { &name };
        if entry.is_dir && depth > 0 && TOOL_FOLDERS.contains(&&*entry.name) {
            return;
        }
        // A link may lead to the reference or to a classmate's work. Those at the top are the teacher's.
        if entry.is_link && depth > 0 {
            return self.note(format!("{called} is a link, and is left out"));
        }
        if self.files.len() >= MOST_FILES || depth > MOST_DEPTH || self.zips_opened > MOST_ZIPS {
            return self
                .note("some files are left out: there are too many, or they nest too deep".into());
        }
        let inside = if is_zip(&entry.path) {
            self.zips_opened += 1;
            unpack_at_most(&entry.path, LARGEST_ZIP).and_then(|folder| children(&folder))
        } else if entry.is_dir {
            children(&entry.path)
        } else {
            let (name, path) = (called.clone(), entry.path.clone());
            return self.files.push(HandedFile { name, path, upload });
        };
        let Ok(inside) = inside else {
            return self.note(format!(
                "{called} cannot be opened: it is damaged, locked or too large"
            ));
        };
        for entry in &inside {
            let name = Path::new(&name).join(&entry.name);
            self.add(
                entry,
                name.to_string_lossy().into_owned(),
                upload,
                depth + 1,
            );
        }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sites_label_gives_the_student_and_the_files_own_name() {
        let parts = |it: Option<Label<'static>>| it.map(|it| (it.student, it.id, it.rest));
        let moodle = Label::moodle("Zoë van_Dam_71_assignsubmission_file_my_sum.py");
        assert_eq!(parts(moodle), Some(("Zoë van_Dam", "71", "my_sum.py")));
        let canvas = Label::canvas("o_neilpat_LATE_12_345_sum_1_2_3.py");
        assert_eq!(parts(canvas), Some(("o_neilpat", "12", "sum_1_2_3.py")));
        assert_eq!(Label::canvas("alice_2_sum.py"), None);
    }
}
