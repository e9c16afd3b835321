//! Works out the files of a Kattis package's `data/` from `generators.yaml`, the list of cases of
//! the setters' tool BAPCtools. Names and seeds follow that tool, so both make the same cases.
//!
//! The file is a tree of *entries*, each a case or a folder. An entry's *key* is its name there.

use std::collections::BTreeMap;
use std::path::PathBuf;

use sha2::{Digest, Sha512};

use super::entries::{EXTENSIONS, HARMLESS_IN_CASE, counts, entries, is_case, numbered_cases};
use crate::problem::kattis::self_tests;
use crate::problem::kattis::settings::{GROUP_FILES, KattisPackage, SHOWN_INPUTS};
use crate::problem::settings::{Node, unknown};
use crate::problem::values;
use judge_exec::error::{Error, Result};

/// The keys that change no verdict. `retries` is not followed, so a generator that fails is an
/// error. The other two belong to old releases of BAPCtools.
const HARMLESS: [&str; 3] = ["retries", "visualizer", "type"];
/// The keys to ignore at the top level. `generators` is read later, once a case needs a generator.
const HARMLESS_AT_TOP: [&str; 4] = ["generators", "version", "gitignore_generated", "parallel"];
/// The folders directly in `data/`, in the order in which BAPCtools numbers their cases.
#[rustfmt::skip]
const TOP_FOLDERS: [&str; 6] = [
    "sample", "secret", "invalid_output", "invalid_answer", "invalid_input", "valid_output",
];
/// The most files in a plan. Folders that include each other can double in size at each level.
const FILE_LIMIT: usize = 1_000_000;

/// What one file of `data/` holds.
#[derive(Clone)]
pub enum DataFile {
    Text(String),
    Link(PathBuf),
    Generated(Call),
}

/// A run of a generator. `{seed}` and `{name}` are still in its arguments.
#[derive(Clone)]
pub struct Call {
    pub generator: String,
    pub args: Vec<String>,
    pub seed: u32,
    pub node: Node,
}

/// What a case or a folder takes from the folders above it.
#[derive(Clone, Copy, Default)]
struct Inherited<'a> {
    salt: &'a str,
    solution: Option<&'a Node>,
}

impl<'a> Inherited<'a> {
    fn under(self, node: &'a Node) -> Result<Self> {
        node.ignore(&HARMLESS);
        Ok(Self {
            salt: node.get("random_salt").map_or(Ok(self.salt), Node::text)?,
            solution: node.get("solution").or(self.solution),
        })
    }
}

/// The files of `data/`, by their paths below it.
pub struct DataPlan<'a> {
    pub files: BTreeMap<String, DataFile>,
    /// For each case with a `solution` other than the one at the top, that solution.
    pub solutions: BTreeMap<String, Node>,
    /// An error for each test of the validators that is left out.
    pub unchecked: Vec<Error>,
    /// For each case's path so far, the path of its original. The two differ for an included case.
    origins: BTreeMap<String, String>,
    kattis: &'a KattisPackage<'a>,
    /// For each key so far, the paths of the cases or folders that have it.
    paths: BTreeMap<String, Vec<String>>,
    /// Cases in lists are numbered through the whole file. These are the last number given, and the
    /// total, which sets how far numbers are padded with zeros.
    numbered: usize,
    numbered_in_all: usize,
}

impl<'a> DataPlan<'a> {
    pub fn read(kattis: &'a KattisPackage<'a>, root: &Node) -> Result<Self> {
        let mut plan = Self {
            files: BTreeMap::new(),
            solutions: BTreeMap::new(),
            unchecked: Vec::new(),
            origins: BTreeMap::new(),
            kattis,
            paths: BTreeMap::new(),
            numbered: 0,
            numbered_in_all: numbered_cases(root)?,
        };
        root.ignore(&HARMLESS_AT_TOP);
        // BAPCtools allows any key at the top, and one with no value can mean nothing.
        root.ignore_empty();
        let mut top = Inherited::default().under(root)?;
        // The solution at the top becomes the reference, so no case needs it as its own.
        top.solution = None;
        plan.folder(root, "", top)?;
        root.refuse_unread()?;
        Ok(plan)
    }

    /// Adds the files of the folder `node`. `prefix` is its path with a slash after it.
    fn folder(&mut self, node: &Node, prefix: &str, inherited: Inherited) -> Result<()> {
        for name in GROUP_FILES {
            if let Some(settings) = node.entry(name) {
                let text = DataFile::Text(settings.to_json().to_string());
                self.files.insert(format!("{prefix}{name}"), text);
            }
        }
        // Includes come first, so that a folder cannot include its own entries.
        for key in node.items_at("include") {
            self.include(key, prefix)?;
        }
        let is_list = node.get("data").is_some_and(Node::is_list);
        let entries = ordered_entries(node, prefix.is_empty(), is_list)?;
        let folder_count = entries.iter().filter(|(_, it)| !is_case(it)).count();
        let mut folders = 0;
        for (key, entry) in entries {
            let inherited = if entry.is_map() {
                inherited.under(entry)?
            } else {
                inherited
            };
            let path = |number: usize, of: usize| {
                let number = format!("{number:0width$}", width = of.to_string().len());
                let name = match (is_list, key) {
                    (false, _) => key.to_owned(),
                    (true, "") => number,
                    (true, _) => format!("{number}-{key}"),
                };
                let name = values::file_name(&name).map_err(|message| entry.error(message))?;
                Ok::<_, Error>(format!("{prefix}{name}"))
            };
            if !is_case(entry) {
                folders += 1;
                let path = path(folders, folder_count)? + "/";
                self.paths.entry(key.into()).or_default().push(path.clone());
                self.folder(entry, &path, inherited)?;
                continue;
            }
            for (count, suffix) in counts(entry)? {
                self.numbered += usize::from(is_list);
                let path = path(self.numbered, self.numbered_in_all)? + &suffix;
                self.claim(&path, &path, entry)?;
                self.case(entry, &path, inherited.salt, count)?;
                if let Some(solution) = inherited.solution {
                    self.solutions.insert(path.clone(), solution.clone());
                }
                self.paths.entry(key.into()).or_default().push(path);
            }
        }
        Ok(())
    }

    /// Reserves `path` for the case `origin`. Fails if it is taken, unless the same case is merely
    /// included again.
    fn claim(&mut self, path: &str, origin: &str, node: &Node) -> Result<()> {
        let earlier = self.origins.insert(path.to_owned(), origin.to_owned());
        if earlier.is_some_and(|earlier| earlier != origin || origin == path) {
            let error = node.error(format!("there are two cases named {path}"));
            return Err(error.help("rename one of them"));
        }
        Ok(())
    }

    /// Copies the case with this key, or all cases below the folder with it, into `prefix` itself.
    fn include(&mut self, key: &Node, prefix: &str) -> Result<()> {
        let name = key.text()?;
        let [path] = self.paths.get(name).map_or(&[][..], Vec::as_slice) else {
            let message = format!("`{name}` must be the key of exactly one earlier case or folder");
            return Err(key.error(message));
        };
        let is_wanted = |case: &&str| case == path || path.ends_with('/') && case.starts_with(path);
        let cases = self.files.keys().filter_map(|it| it.strip_suffix(".in"));
        for case in Vec::from_iter(cases.filter(is_wanted).map(String::from)) {
            let copy = format!("{prefix}{}", case.rsplit('/').next().unwrap_or(&case));
            self.claim(&copy, &self.origins[&case].clone(), key)?;
            for extension in EXTENSIONS {
                if let Some(file) = self.files.get(&format!("{case}.{extension}")).cloned() {
                    self.files.insert(format!("{copy}.{extension}"), file);
                }
            }
            let solution = self.solutions.get(&case).cloned();
            self.solutions.extend(solution.map(|it| (copy, it)));
        }
        if self.files.len() > FILE_LIMIT {
            return Err(key.error(format!("there are more than {FILE_LIMIT} files")));
        }
        Ok(())
    }

    /// Adds the files of the case at `path`. An inline file wins over a copied one, and that over
    /// a generated one.
    fn case(&mut self, node: &Node, path: &str, salt: &str, count: i64) -> Result<()> {
        let package = self.kattis.package;
        let input_on_disk = || package.find(format!("data/{path}.in"));
        // An entry with no value stands for a case that lies in `data/`.
        if node.is_null()
            && let Some(file) = input_on_disk()?
        {
            let link = DataFile::Link(file);
            self.files.insert(format!("{path}.in"), link);
            return Ok(());
        }
        node.ignore(&HARMLESS_IN_CASE);
        let mut command = node.get("generate");
        let mut copy = node.text_at("copy")?;
        if !node.is_map() {
            copy = node.text()?.strip_suffix(".in").map(String::from);
            command = copy.is_none().then_some(node);
        }
        let is_self_test = path.split('/').next().is_some_and(self_tests::is_folder);
        let mut files = BTreeMap::new();
        if self.kattis.settings.multi_pass {
            files.insert("ans", DataFile::Text(String::new()));
        }
        match command {
            Some(command) if is_judged(path) => {
                let count = node.get("count").map(|_| count);
                files.insert("in", DataFile::Generated(self.call(command, salt, count)?));
            }
            Some(command) if is_self_test && input_on_disk()?.is_none() => {
                let skipped = command.error("a generated test of the validators is left out");
                self.unchecked.push(skipped);
            }
            _ => {}
        }
        for extension in EXTENSIONS {
            if let Some(stem) = &copy {
                let found = package.find(format!("generators/{stem}.{extension}"))?;
                files.extend(found.map(|path| (extension, DataFile::Link(path))));
            }
            let mut text = match node.get(extension) {
                Some(inline) if inline.is_map() => inline.to_json().to_string(),
                Some(inline) => inline.text()?.to_owned(),
                None => continue,
            };
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            files.insert(extension, DataFile::Text(text));
        }
        if !files.contains_key("in") {
            // A sample that is only shown in the statement needs no input.
            let is_copied = |extension: &str| {
                let file = |stem: &String| format!("generators/{stem}.{extension}");
                copy.iter().any(|it| package.root.join(file(it)).exists())
            };
            let is_for_show = path.starts_with("sample/")
                && SHOWN_INPUTS.iter().any(|it| node.has(it) || is_copied(it));
            if is_for_show || command.is_some() {
                return Ok(());
            }
            node.refuse_unread()?;
            return Err(node.error(format!("there is no input for the case {path}")));
        }
        for (extension, file) in files {
            self.files.insert(format!("{path}.{extension}"), file);
        }
        Ok(())
    }

    /// The generator's run that `node` asks for. As in BAPCtools, its seed is the last 31 bits of
    /// the SHA-512 of the salt, the count and the command.
    fn call(&self, node: &Node, salt: &str, count: Option<i64>) -> Result<Call> {
        let mut command = self.kattis.with_constants(node.text()?);
        let mut hashed = salt.to_owned();
        if let Some(count) = count {
            command = command.replace("{count}", &count.to_string());
            hashed.extend((count != 1).then(|| format!(":{}", i128::from(count) - 1)));
        }
        let [.., a, b, c, d] = Sha512::digest(hashed + command.trim()).0;
        // Unlike a shell, BAPCtools takes `#` for an ordinary letter. So hide it from `shlex` as a
        // NUL, which no command holds.
        let words = shlex::split(&command.replace('#', "\0")).unwrap_or_default();
        let mut words = words
            .into_iter()
            .map(|it| plain_seed(&it.replace('\0', "#")));
        let generator = words.next().filter(|name| !name.starts_with('/'));
        Ok(Call {
            generator: generator
                .ok_or_else(|| node.error("expected a generator and its arguments"))?,
            args: words.collect(),
            seed: u32::from_be_bytes([a, b, c, d]) % (1 << 31),
            node: node.clone(),
        })
    }
}

/// The entries of a folder, in the order in which BAPCtools numbers them.
fn ordered_entries(folder: &Node, is_top: bool, is_list: bool) -> Result<Vec<(&str, &Node)>> {
    let mut entries = entries(folder)?;
    if is_top {
        let rank = |key: &str| TOP_FOLDERS.iter().position(|it| *it == key);
        let is_known = |key: &str| rank(key).is_some() || self_tests::is_unjudged_folder(key);
        if let Some((key, entry)) = entries.iter().find(|it| !is_known(it.0)) {
            return Err(entry.locate(unknown("folder", key, &TOP_FOLDERS)));
        }
        entries.retain(|(_, entry)| !entry.is_null());
        entries.sort_by_key(|it| rank(it.0).unwrap_or(usize::MAX));
    } else if !is_list {
        entries.sort_by_key(|(key, _)| *key);
    }
    if !is_list && let Some([_, (key, entry)]) = entries.windows(2).find(|it| it[0].0 == it[1].0) {
        let error = entry.error(format!("the key `{key}` is repeated"));
        return Err(error.help("rename one of them"));
    }
    Ok(entries)
}

/// Turns `{seed:7}` into `{seed}`. The number only changes the text that is hashed.
fn plain_seed(word: &str) -> String {
    let (before, rest) = word.split_once("{seed:").unwrap_or_default();
    let after_digits = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    match after_digits.strip_prefix('}') {
        Some(after) => [before, "{seed}", after].concat(),
        None => word.to_owned(),
    }
}

/// Whether submissions are run on the case at `path`.
pub fn is_judged(path: &str) -> bool {
    path.starts_with("sample/") || path.starts_with("secret/")
}
