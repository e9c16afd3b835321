//! Walks a Kattis package's `data/`, to find its cases and the tree of folders by which they are
//! scored. A *planned* case is one that the package's `generators.yaml` (the `plan`) lists.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::case_settings::CaseSettings;
use super::generators::{self, PlannedCase};
use super::self_tests;
use super::settings::{GROUP_FILES, KattisPackage, SHOWN_INPUTS, USUAL_OUTPUT};
use crate::problem::settings::Node;
use crate::problem::tree::{self, DEPTH_LIMIT, TreeEntry};
use crate::problem::{Case, CaseOptions, InputSource, Problem, ShownOutput};
use judge_exec::error::{Error, Result, shown};

/// The settings files that bear on a folder, the nearest last.
#[derive(Clone, Default)]
pub struct InheritedSettings(Vec<Node>);

impl InheritedSettings {
    fn with(&self, settings: Option<Node>) -> Self {
        Self(self.0.iter().cloned().chain(settings).collect())
    }

    /// The value of `key` in the nearest file that has it, even if that value is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.0.iter().rev().find_map(|layer| layer.entry(key))
    }
}

/// A folder of `data/`, with its settings.
pub struct DataFolder {
    /// Its path below `data/`.
    pub name: String,
    /// The folder's own settings file, if it has one.
    pub own: Option<Node>,
    pub inherited: InheritedSettings,
    pub children: Vec<DataEntry>,
}

/// A case, by its name, or a subfolder.
pub enum DataEntry {
    Case(Arc<str>),
    Folder(DataFolder),
}

impl DataFolder {
    pub fn subfolders(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| match child {
            DataEntry::Folder(folder) => Some(folder),
            DataEntry::Case(_) => None,
        })
    }

    pub fn cases(&self) -> Vec<Arc<str>> {
        let cases = self.children.iter().flat_map(|child| match child {
            DataEntry::Case(name) => vec![Arc::clone(name)],
            DataEntry::Folder(folder) => folder.cases(),
        });
        cases.collect()
    }

    /// The value in the folder's own settings file of a key that may be spelled as any of `paths`.
    pub fn own(&self, paths: &[&str]) -> Result<Option<&Node>> {
        self.own
            .as_ref()
            .map_or(Ok(None), |own| own.get_among(paths))
    }
}

struct DataWalk<'a> {
    kattis: &'a KattisPackage<'a>,
    settings: Arc<CaseSettings>,
    /// The planned cases by name. It is empty if `generators.yaml` adds nothing to `data/`.
    planned: &'a BTreeMap<String, PlannedCase>,
}

/// Adds to `problem` its cases and its self-tests, which test the validators and the checker.
/// Returns the tree of `data/`, if there is one.
pub fn read(
    kattis: &KattisPackage,
    plan: Option<&Node>,
    settings: CaseSettings,
    problem: &mut Problem,
) -> Result<Option<DataFolder>> {
    let package = kattis.package;
    let mut root = None;
    let completed = plan.map(|plan| generators::complete(kattis, plan, problem));
    let (data, planned) = match completed.transpose()?.flatten() {
        Some((data, planned)) => (Some(data), planned),
        None => (package.find("data")?, BTreeMap::new()),
    };
    let walk = DataWalk {
        kattis,
        settings: Arc::new(settings),
        planned: &planned,
    };
    if let Some(data) = data {
        let usual = walk.settings.usual();
        let folder = walk.folder(&data, "", &InheritedSettings::default(), &usual, problem)?;
        let options = walk.settings.apply(&usual, folder.own.as_ref())?;
        self_tests::read(kattis, &walk.settings, &data, &options, problem)?;
        root = Some(folder);
    }
    let cases = || problem.cases.iter();
    let sizes = cases().filter_map(|it| Some(it.answer.as_ref()?.metadata().ok()?.len()));
    let usual = USUAL_OUTPUT.max(2 * sizes.max().unwrap_or_default());
    // The size of a generated answer is not known yet, so the limit is then fitted to each case.
    if planned.is_empty() {
        problem.limits.output.get_or_insert(usual);
    }
    let has_secrets = cases().any(|it| it.name.starts_with("secret/"));
    if !has_secrets && planned.is_empty() && package.root.join("generators").is_dir() {
        let error = Error::new("there are no secret cases, and no generators.yaml that makes any");
        let error = error.in_file(&package.root);
        // A generators.yaml says what all the cases are. Without one, they are yet to be made.
        if plan.is_some() {
            problem.warnings.push(error);
        } else {
            let help = "generate the cases with the package's own tool first";
            problem.left_out.push(error.help(help));
        }
    }
    Ok(root)
}

impl DataWalk<'_> {
    /// Reads a folder and adds its cases to `problem`. `name` is its path below `data/`.
    fn folder(
        &self,
        path: &Path,
        name: &str,
        above: &InheritedSettings,
        options: &CaseOptions,
        problem: &mut Problem,
    ) -> Result<DataFolder> {
        if name.matches('/').count() >= DEPTH_LIMIT {
            return Err(tree::too_deep(path));
        }
        let own = self.kattis.group_settings(path)?;
        let inherited = above.with(own.clone());
        let mut shared = self.settings.apply(options, own.as_ref())?;
        shared.group = Some(name.to_owned());
        let shared = Arc::new(shared);
        problem.left_out.extend(strays(path, name)?);
        let mut children = Vec::new();
        for ((stem, is_dir), entry) in listing(path, name)? {
            let full = Path::new(name).join(&stem).to_string_lossy().into_owned();
            if is_dir {
                let folder = self.folder(&entry.path, &full, &inherited, &shared, problem)?;
                children.push(DataEntry::Folder(folder));
                continue;
            }
            let case = self.case(&entry.path, &full, &shared)?;
            children.push(DataEntry::Case(Arc::clone(&case.name)));
            problem.cases.push(case);
        }
        Ok(DataFolder {
            name: name.to_owned(),
            own,
            inherited,
            children,
        })
    }

    fn case(&self, input: &Path, name: &str, shared: &Arc<CaseOptions>) -> Result<Case> {
        let planned = self.planned.get(name).cloned().unwrap_or_default();
        let own = self.kattis.case_settings(input)?;
        let files = input.with_extension("files");
        let is_generated = planned.input.is_some();
        let on_disk = || InputSource::File(input.to_owned());
        let mut case = Case::new(name, planned.input.unwrap_or_else(on_disk), shared);
        case.answer = self.answer(input, name)?;
        case.shown_output = self.shown_output(input, name);
        if case.answer.is_none() {
            case.answered_by = planned.solution;
        }
        if is_generated && own.is_none() {
            case.generated_settings = Some(Arc::clone(&self.settings));
        }
        if own.is_some() || files.is_dir() {
            let mut options = self.settings.apply(shared, own.as_ref())?;
            if files.is_dir() {
                let files = tree::files(&files)?.into_iter();
                options.files = files.map(|file| (file.name, file.path)).collect();
            }
            case.options = Arc::new(options);
        }
        Ok(case)
    }

    /// The output that the statement shows for a sample. From version 2025-09 of the format, the
    /// checker must accept it.
    fn shown_output(&self, input: &Path, name: &str) -> Option<ShownOutput> {
        let settings = &self.kattis.settings;
        let has_plain_output = !settings.interactive && !settings.multi_pass;
        if settings.legacy || !has_plain_output || !name.starts_with("sample/") {
            return None;
        }
        let output = input.with_extension("out");
        if output.exists() {
            return Some(ShownOutput::File(output));
        }
        let shows_answer =
            !settings.answers_are_no_outputs && !input.with_extension("ans.statement").exists();
        shows_answer.then_some(ShownOutput::Answer)
    }

    fn answer(&self, input: &Path, name: &str) -> Result<Option<PathBuf>> {
        let path = input.with_extension("ans");
        if path.exists() {
            return Ok(Some(path));
        }
        // Interactors often have no use for an answer, and a planned case gets one from a solution.
        if self.kattis.settings.interactive || self.planned.contains_key(name) {
            return Ok(None);
        }
        let error = Error::new(format!("the answer {} is missing", shown(&path)));
        Err(error.help("write it with an accepted submission, or remove the input"))
    }
}

/// A warning for each entry of the folder that looks like a case or its settings, but is not used.
fn strays(path: &Path, name: &str) -> Result<Vec<Error>> {
    let mut found = Vec::new();
    for entry in tree::children(path)? {
        let has_input = entry.path.with_extension("in").exists();
        let has = |extension: &&str| entry.path.with_extension(extension).exists();
        let is_for_show = || SHOWN_INPUTS.iter().any(has);
        let why = match (entry.name.as_str(), entry.name.rsplit_once('.')) {
            (own, _) if own.starts_with('-') || GROUP_FILES.contains(&own) => continue,
            ("sample" | "secret", _) => continue,
            (own, _) if self_tests::is_unjudged_folder(own) => continue,
            _ if name.is_empty() && holds_inputs(&entry)? => {
                "cases lie only in data/sample and data/secret"
            }
            (_, Some((_, "yml"))) => "a settings file ends in .yaml",
            (_, Some((_, "ans" | "yaml"))) if !has_input && !is_for_show() => {
                "there is no input of that name"
            }
            _ => continue,
        };
        let message = format!("{} is left out: {why}", shown(&entry.path));
        found.push(Error::new(message));
    }
    Ok(found)
}

fn holds_inputs(entry: &TreeEntry) -> Result<bool> {
    if !entry.is_dir {
        return Ok(entry.name.ends_with(".in"));
    }
    Ok(!tree::input_files(&entry.path)?.is_empty())
}

/// The inputs and subfolders of a folder. The key is the name without `.in`, and `is_dir`.
fn listing(path: &Path, name: &str) -> Result<BTreeMap<(String, bool), TreeEntry>> {
    let is_root = name.is_empty();
    let keyed = |entry: TreeEntry| {
        let stem = match entry.name.as_str() {
            "sample" | "secret" if entry.is_dir => entry.name.as_str(),
            name if is_root || name.starts_with('-') || name.ends_with(".files") => return None,
            name if entry.is_dir => name,
            name => name.strip_suffix(".in")?,
        };
        Some(((stem.to_owned(), entry.is_dir), entry))
    };
    let entries = tree::children(path)?.into_iter();
    Ok(entries.filter_map(keyed).collect())
}
