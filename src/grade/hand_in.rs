//! Collects the files of a *hand-in*, all that one student uploaded to the course site, from its
//! folders and zips. Each student has separate limits on the number and the size of files.

use std::cmp::{Ordering, Reverse};
use std::collections::{HashSet, VecDeque};
use std::path::Path;

use super::labels::Site;
use super::matching::{Matcher, stem, without_copy_number};
use super::student::{Part, Student};
use super::tree::Entry;
use judge_exec::program::{ENVIRONMENT_MARK, is_tool_folder};

/// In bytes. A larger file is no solution, and would be slow to build.
const LARGEST_SOURCE: u64 = 1 << 20;
/// Limits on all that one student hands in, so that nobody can hold up the class.
const MOST_ENTRIES: usize = 5000;
const MOST_DEPTH: usize = 16;
const MOST_ZIPS: usize = 50;
const SOURCE_BYTES: u64 = 8 << 20;
const INNER_ZIP_BYTES: u64 = 256 << 20;
/// Folders of libraries and of build products. No hand-in's program comes with those.
const BUILD_FOLDERS: [&str; 3] = ["htmlcov", "node_modules", "target"];

/// A file of a hand-in.
#[derive(Default)]
pub struct HandedFile {
    /// Its path within the hand-in, without the prefix that the course site has added.
    pub name: String,
    /// The path under which it is built: `name` made safe, and without a copy number such as `
    /// (1)`.
    pub path: String,
    /// `None` unless it is a source or a header.
    pub text: Option<Vec<u8>>,
    /// Whether it took the place of an earlier upload.
    pub is_latest: bool,
    /// Greater for a later upload. Its unit depends on the course site.
    pub time: u64,
}

impl HandedFile {
    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Empty unless it is a source or a header.
    pub fn bytes(&self) -> &[u8] {
        self.text.as_deref().unwrap_or_default()
    }
}

/// The student's files, the least deeply nested first. What cannot be read is noted on `student`.
pub fn collect(student: &mut Student, matcher: &Matcher) -> Vec<HandedFile> {
    let parts = std::mem::take(&mut student.parts).into_iter();
    let mut collector = Collector {
        student,
        matcher,
        pending: parts.map(|part| (part, 0)).collect(),
        files: Vec::new(),
        entries_left: MOST_ENTRIES,
        zips_left: MOST_ZIPS,
        source_room: SOURCE_BYTES,
        zip_room: INNER_ZIP_BYTES,
    };
    while let Some((part, depth)) = collector.pending.pop_front() {
        collector.visit(&part, depth);
    }
    let files = collector.files;
    let mut files = without_copy_numbers(files, student.site == Some(Site::Canvas), matcher);
    // Two parts of a hand-in may have files with one path, and neither may replace the other.
    let mut paths = HashSet::new();
    for (number, file) in files.iter_mut().enumerate() {
        if !paths.insert(file.path.clone()) {
            file.path = with_stem(&file.path, &format!("{} ({number})", stem(&file.path)));
        }
    }
    files
}

/// `path` with another file stem, and the same folder and extension.
fn with_stem(path: &str, stem: &str) -> String {
    let path = Path::new(path);
    let extension = path.extension().unwrap_or_default();
    let renamed = path.with_file_name(stem).with_added_extension(extension);
    renamed.display().to_string()
}

/// A walk over one hand-in, with what is left of each limit.
struct Collector<'a> {
    student: &'a mut Student,
    matcher: &'a Matcher<'a>,
    /// What is still to be visited, and its depth. The walk is breadth first, so that junk deep
    /// down cannot crowd out the solution.
    pending: VecDeque<(Part, usize)>,
    files: Vec<HandedFile>,
    entries_left: usize,
    zips_left: usize,
    source_room: u64,
    zip_room: u64,
}

impl Collector<'_> {
    fn visit(&mut self, at: &Part, depth: usize) {
        let entry = &at.entry;
        let shown_name = if at.name.is_empty() {
            &entry.name
        } else {
            &at.name
        };
        let is_code = self.matcher.is_code(shown_name);
        let flaw = if entry.is_link() {
            // It may lead to the reference, or to a classmate's work.
            is_code.then_some("is a link, and is left out")
        } else if entry.is_folder() || entry.is_zip() {
            self.open(at, depth).err()
        } else if entry.flaw().is_some() {
            entry.flaw()
        } else {
            let text = is_code.then(|| self.read_source(entry)).transpose();
            let flaw = text.as_ref().err().copied();
            self.files.push(HandedFile {
                name: shown_name.clone(),
                path: copyable(&self.matcher.usable_name(shown_name)),
                text: text.unwrap_or_default(),
                is_latest: false,
                time: at.time,
            });
            flaw
        };
        if let Some(flaw) = flaw {
            self.student.note(format!("{shown_name} {flaw}"));
        }
    }

    /// Queues what a folder or a zip holds. An error is the text of a note about it.
    fn open(&mut self, at: &Part, depth: usize) -> Result<(), &'static str> {
        const TOO_MANY: &str =
            "is left out in part: there are too many files, or they nest too deep";
        if at.entry.is_zip() {
            self.zips_left = self.zips_left.checked_sub(1).ok_or(TOO_MANY)?;
        }
        let inside = at.entry.open(&mut self.zip_room);
        let mut inside = inside.or(Err("cannot be opened: it is damaged, locked or too large"))?;
        let is_environment = inside.iter().any(|it| it.name == ENVIRONMENT_MARK);
        inside.retain(|entry| {
            let name = &*entry.name;
            let is_tools = is_tool_folder(name, is_environment) || BUILD_FOLDERS.contains(&name);
            let is_left_out = name.starts_with('.') || is_tools && !self.matcher.is_problem(name);
            !is_left_out || entry.flaw().is_some()
        });
        // Sources go first, in case there is no room for all.
        inside.sort_by_key(|entry| !self.matcher.is_code(&entry.name));
        for entry in inside {
            self.entries_left = self.entries_left.checked_sub(1).ok_or(TOO_MANY)?;
            if depth == MOST_DEPTH {
                return Err(TOO_MANY);
            }
            let name = match &*at.name {
                "" => entry.name.clone(),
                folder => format!("{folder}/{}", entry.name),
            };
            let part = Part { entry, name, ..*at };
            self.pending.push_back((part, depth + 1));
        }
        Ok(())
    }

    fn read_source(&mut self, entry: &Entry) -> Result<Vec<u8>, &'static str> {
        let text = entry
            .read(LARGEST_SOURCE)
            .or(Err("cannot be read: it is damaged or locked"))?;
        let text = text.ok_or("is larger than 1 MiB, and is left out")?;
        let room = self.source_room.checked_sub(text.len() as u64);
        self.source_room = room.ok_or("is left out: the sources are too large in all")?;
        Ok(text)
    }
}

/// `path`, made safe to create: it cannot leave its folder, and any file system takes its parts.
fn copyable(path: &str) -> String {
    // In bytes. File systems take 255, and a number or an extension may be added.
    const LONGEST_PART: usize = 200;
    let parts = path.split('/').map(|part| match part {
        "" | "." | ".." => "_".to_owned(),
        _ => {
            let start = part.ceil_char_boundary(part.len().saturating_sub(LONGEST_PART));
            part[start..].replace('\0', "_")
        }
    });
    Vec::from_iter(parts).join("/")
}

/// Takes copy numbers out of paths, so that the files can import one another. Canvas adds `-1` to
/// each file of a second attempt, and a browser adds ` (1)` to a second download. Where two uploads
/// then have one path, only the later is kept.
fn without_copy_numbers(
    mut files: Vec<HandedFile>,
    is_canvas: bool,
    matcher: &Matcher,
) -> Vec<HandedFile> {
    let mut uploads = Vec::from_iter(0..files.len());
    uploads.sort_by_key(|&at| Reverse(files[at].time));
    let mut outdated = vec![false; files.len()];
    for at in uploads {
        let own_stem = stem(&files[at].path);
        let plain_stem = without_copy_number(own_stem);
        // Canvas numbers only the uploads themselves, and not the files inside a zip.
        let is_copy = own_stem.ends_with(')') || is_canvas && !files[at].path.contains('/');
        if outdated[at] || !is_copy || matcher.is_problem(own_stem) {
            continue;
        }
        let plain = with_stem(&files[at].path, plain_stem);
        // The number in `hw_ex-1.py` may be a part of a problem's name.
        let problem_of = |path| matcher.problem_of(path).map(|(problem, _)| problem);
        let loses_problem =
            problem_of(&files[at].path).is_some_and(|it| Some(it) != problem_of(&plain));
        if plain_stem.is_empty() || files[at].text.is_none() || loses_problem {
            continue;
        }
        let has_plain_path =
            |&other: &usize| other != at && !outdated[other] && files[other].path == plain;
        let Some(other) = (0..files.len()).find(has_plain_path) else {
            files[at].path = plain;
            continue;
        };
        let (earlier, later) = match files[other].time.cmp(&files[at].time) {
            Ordering::Less => (other, at),
            Ordering::Greater => (at, other),
            Ordering::Equal => continue,
        };
        outdated[earlier] = true;
        files[later].path = plain;
        files[later].is_latest = true;
    }
    let files = files.into_iter().zip(outdated);
    files
        .filter(|(_, is_outdated)| !is_outdated)
        .map(|(file, _)| file)
        .collect()
}
