//! For `judge run --watch`: waits for a change to the files that judging depends on.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::event::{CreateKind, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::problem::{Case, Problem};
use judge_exec::error::{Context, Result};
use judge_exec::program::{Languages, Origin, Program};

/// The most folders that are watched. Each costs a scarce kernel handle, and the problem's folder
/// may be a whole home folder.
const MOST_FOLDERS: usize = 2000;
/// How long the files must stay unchanged before a run starts. One save is often several events,
/// and a checkout is many saves.
const QUIET: Duration = Duration::from_millis(100);
const BUILD_FOLDERS: [&str; 3] = ["target", "node_modules", "__pycache__"];
/// The extensions that matter, besides those of the languages. Any other file, such as a log of
/// this very command, is ignored.
const EXTENSIONS: [&str; 15] = [
    "h", "hh", "hpp", "inc", "in", "ans", "out", "spec", "toml", "yaml", "xml", "ini", "zip",
    "args", "status",
];

/// What to watch.
#[derive(Default)]
pub struct WatchList {
    /// Files and folders that are known to matter.
    known: Vec<PathBuf>,
    /// What this command itself writes.
    ignored: Vec<PathBuf>,
    languages: Languages,
}

impl WatchList {
    pub fn add(&mut self, path: &Path) {
        self.known.push(real(path));
    }

    pub fn ignore(&mut self, path: &Path) {
        self.ignored.push(real(path));
    }

    pub fn add_problem(&mut self, problem: &Problem) {
        for program in problem.programs() {
            self.add_program(program);
        }
        let description = problem.description.iter().map(|it| &it.path);
        for path in description.chain(&problem.cases_dir).chain([&problem.root]) {
            self.add(path);
        }
        for path in problem.cases.iter().flat_map(Case::files) {
            self.add(path);
        }
        problem.output.iter().for_each(|it| self.add(&it.path));
        self.languages = problem.languages.clone();
    }

    fn add_program(&mut self, program: &Program) {
        match &program.origin {
            Origin::Path(path) | Origin::Cargo { folder: path, .. } => self.add(path),
            Origin::Command { words, base } => {
                let files = words.iter().map(|word| base.join(word));
                (files.filter(|it| it.is_file())).for_each(|it| self.add(&it));
            }
        }
        program.include_dirs.iter().for_each(|it| self.add(it));
    }

    /// Starts to watch. Call it before judging, so that a save during the run is not missed.
    pub fn watch(self) -> Result<Watch> {
        let (sender, events) = channel();
        let mut watcher = notify::recommended_watcher(sender).context("cannot watch files")?;
        let watch = |folder: PathBuf| watcher.watch(&folder, RecursiveMode::NonRecursive);
        // Folders that cannot be watched are skipped. It is an error only if none can be.
        let any = self.folders().into_iter().map(watch).reduce(Result::or);
        any.transpose().context("cannot watch files")?;
        Ok(Watch {
            list: self,
            events,
            _watcher: watcher,
        })
    }

    /// The folders to watch, breadth first from the known paths. Files are not watched themselves,
    /// since editors save by renaming.
    fn folders(&self) -> Vec<PathBuf> {
        let mut queue = VecDeque::new();
        for path in &self.known {
            if path.is_dir() {
                queue.push_back(path.clone());
            } else {
                queue.extend(path.parent().map(Path::to_owned));
            }
        }
        let mut folders = Vec::new();
        let mut seen = HashSet::new();
        while folders.len() < MOST_FOLDERS
            && let Some(folder) = queue.pop_front()
        {
            if self.is_ignored(&folder) || !seen.insert(folder.clone()) {
                continue;
            }
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let subfolders = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
            let subfolders = subfolders.map(|entry| entry.path());
            queue.extend(subfolders.filter(|path| !is_irrelevant(path)));
            folders.push(folder);
        }
        folders
    }

    fn is_ignored(&self, path: &Path) -> bool {
        self.ignored.iter().any(|own| path.starts_with(own))
    }

    fn is_change(&self, event: &Event) -> bool {
        let is_source = |path: &Path| {
            let extension = path.extension().and_then(|it| it.to_str());
            extension.is_some_and(|it| EXTENSIONS.contains(&it))
                || self.languages.of_file(path).is_some()
        };
        let matters = |path: &PathBuf| {
            let is_new_folder = event.kind == EventKind::Create(CreateKind::Folder);
            let may_matter = !is_irrelevant(path) && (is_new_folder || is_source(path));
            (may_matter || self.known.contains(path)) && !self.is_ignored(path) && !is_our_log(path)
        };
        match event.kind {
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)) => false,
            _ => event.need_rescan() || event.paths.iter().any(matters),
        }
    }
}

/// Files that are being watched.
pub struct Watch {
    list: WatchList,
    events: Receiver<notify::Result<Event>>,
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// Blocks until a file that matters has changed, and the changes have stopped.
    pub fn wait(self) -> Result<()> {
        let matters = |event: notify::Result<Event>| event.is_ok_and(|it| self.list.is_change(&it));
        while !matters(self.events.recv().context("cannot watch files")?) {}
        let mut quiet_from = Instant::now() + QUIET;
        while let Some(left) = quiet_from.checked_duration_since(Instant::now()) {
            if self.events.recv_timeout(left).is_ok_and(matters) {
                quiet_from = Instant::now() + QUIET;
            }
        }
        Ok(())
    }
}

/// A path as events name it: absolute and with links resolved, even if it does not exist yet.
fn real(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let parent = absolute.parent().and_then(|it| it.canonicalize().ok());
    let by_parent = (parent.zip(absolute.file_name())).map(|(parent, name)| parent.join(name));
    (absolute.canonicalize().ok().or(by_parent)).unwrap_or(absolute)
}

/// Hidden files, editors' backups and build folders.
fn is_irrelevant(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(['.', '#']) || BUILD_FOLDERS.contains(&&*name)
}

/// Whether stdout or stderr goes to this file.
fn is_our_log(path: &Path) -> bool {
    let identity = |path: &Path| fs::metadata(path).ok().map(|it| (it.dev(), it.ino()));
    let streams = ["/dev/stdout", "/dev/stderr"].map(|stream| identity(Path::new(stream)));
    identity(path).is_some_and(|file| streams.contains(&Some(file)))
}
