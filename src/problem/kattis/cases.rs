//! `data/`: cases, their arguments, and the tests of the validators.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::generators;
use super::settings::{KattisPackage, USUAL_OUTPUT};
use crate::error::{Error, Result, shown};
use crate::problem::settings_file::SettingsFile;
use crate::problem::tree::{self, DEPTH_LIMIT, TreeEntry};
use crate::problem::yaml::{self, Node};
use crate::problem::{Case, CaseOptions, InputSource, Problem, SelfTest, SelfTestKind};

/// The keys of `testdata.yaml` and `test_group.yaml`, with BAPCtools' own.
#[rustfmt::skip]
const GROUP_KEYS: [&str; 23] = [
    "on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range", "scoring",
    "input_validator_flags", "output_validator_flags", "max_score", "score_aggregation", "args",
    "require_pass", "static_validation_score", "static_validator_args", "input_validator_args",
    "output_validator_args", "answer_validator_args", "input_visualizer_args", "full_feedback",
    "output_visualizer_args", "hint", "description",
];

/// The settings files that bear on a case or a folder, the nearest last.
#[derive(Clone, Default)]
pub struct InheritedSettings(Vec<Node>);

impl InheritedSettings {
    fn with(&self, settings: Option<Node>) -> Self {
        Self(self.0.iter().cloned().chain(settings).collect())
    }

    /// The nearest value of a key, under any of its `names`. A null one overrides too.
    pub fn get(&self, names: &[&str]) -> Option<&Node> {
        let own = |layer| names.iter().find_map(|name| Node::entry(layer, name));
        self.0.iter().rev().find_map(own)
    }
}

/// A folder of `data/`, with its settings.
pub struct DataFolder {
    /// Its path below `data/`.
    pub name: String,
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

    /// The value of the first of `paths` that the folder's own settings have.
    pub fn own(&self, paths: &[&str]) -> Option<&Node> {
        paths.iter().find_map(|path| self.own.as_ref()?.get(path))
    }
}

struct DataWalk<'a> {
    kattis: &'a KattisPackage<'a>,
    validator_names: &'a [Option<String>],
    /// How the cases that `generators.yaml` adds are made. `None` is for one that has a file.
    planned: &'a BTreeMap<String, Option<InputSource>>,
}

/// Adds the cases and the self-tests to `problem`. Returns the tree of `data/`, if there is one.
pub fn read(
    kattis: &KattisPackage,
    validator_names: &[Option<String>],
    problem: &mut Problem,
) -> Result<Option<DataFolder>> {
    let (package, mut root) = (kattis.package, None);
    let (data, planned) = match generators::read(kattis, problem)? {
        Some((data, planned)) => (Some(data), planned),
        None => (package.find("data")?, BTreeMap::new()),
    };
    let walk = DataWalk {
        kattis,
        validator_names,
        planned: &planned,
    };
    if let Some(data) = data {
        let folder = walk.folder(&data, "", &InheritedSettings::default(), problem)?;
        problem.self_tests = walk.self_tests(&data, &folder.inherited)?;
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
        let error = error.help("generate the cases with the package's own tool first");
        problem.warnings.push(error.in_file(&package.root));
    }
    Ok(root)
}

impl DataWalk<'_> {
    /// `name` is the folder's path below `data/`.
    fn folder(
        &self,
        path: &Path,
        name: &str,
        above: &InheritedSettings,
        problem: &mut Problem,
    ) -> Result<DataFolder> {
        if name.matches('/').count() >= DEPTH_LIMIT {
            return Err(tree::too_deep(path));
        }
        let own = self.group_settings(path)?;
        if let Some(own) = &own {
            problem.warnings.extend(own.unknown_keys(&GROUP_KEYS)?);
        }
        let inherited = above.with(own.clone());
        let shared = Arc::new(self.options(name, &inherited)?);
        let mut children = Vec::new();
        for ((stem, is_dir), entry) in listing(path, name)? {
            let full = Path::new(name).join(&stem).to_string_lossy().into_owned();
            if is_dir {
                let folder = self.folder(&entry.path, &full, &inherited, problem)?;
                children.push(DataEntry::Folder(folder));
                continue;
            }
            let printed = self.planned.get(&full).cloned().flatten();
            let input = printed.unwrap_or_else(|| InputSource::File(entry.path.clone()));
            let mut case = Case::new(&full, input, &shared);
            case.answer = self.answer(&entry.path, &full)?;
            if let Some(options) = self.own_options(&entry.path, name, &inherited)? {
                case.options = Arc::new(options);
            }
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

    fn group_settings(&self, folder: &Path) -> Result<Option<Node>> {
        let paths = ["test_group.yaml", "testdata.yaml"].map(|name| folder.join(name));
        let Some(path) = paths.iter().find(|path| path.exists()) else {
            return Ok(None);
        };
        let mut file = SettingsFile::read(path)?;
        for (pattern, value) in &self.kattis.settings.constants {
            file.text = file.text.replace(pattern, value).into();
        }
        yaml::parse(file).map(Some)
    }

    fn answer(&self, input: &Path, name: &str) -> Result<Option<PathBuf>> {
        let path = input.with_extension("ans");
        match path.exists() {
            true => Ok(Some(path)),
            // Interactors often have no use for an answer.
            false if self.kattis.settings.interactive => Ok(None),
            false if self.planned.contains_key(name) => Ok(None),
            false => Err(
                Error::new(format!("the answer {} is missing", shown(&path)))
                    .help("write it with an accepted submission, or remove the input"),
            ),
        }
    }

    /// The options of a case that has settings or files of its own.
    fn own_options(
        &self,
        input: &Path,
        group: &str,
        inherited: &InheritedSettings,
    ) -> Result<Option<CaseOptions>> {
        let own = yaml::read(&input.with_extension("yaml"))?;
        let folder = input.with_extension("files");
        if own.is_none() && !folder.is_dir() {
            return Ok(None);
        }
        let mut options = self.options(group, &inherited.with(own))?;
        if folder.is_dir() {
            let files = tree::files(&folder)?.into_iter();
            options.files = files.map(|file| (file.name, file.path)).collect();
        }
        Ok(Some(options))
    }

    fn options(&self, group: &str, inherited: &InheritedSettings) -> Result<CaseOptions> {
        let solution_args = inherited
            .get(&["args"])
            .map_or(Ok(Vec::new()), Node::words)?;
        let for_checker = inherited.get(&["output_validator_args", "output_validator_flags"]);
        let for_checker = for_checker.map(|node| node.get("flags").unwrap_or(node));
        let mut checker_args = self.kattis.settings.validator_flags.clone();
        checker_args.extend(for_checker.map_or(Ok(Vec::new()), Node::words)?);
        let for_validators = inherited.get(&["input_validator_args", "input_validator_flags"]);
        let mut validator_args = Vec::new();
        for name in self.validator_names {
            let Some(name) = name else {
                validator_args.push(Vec::new());
                continue;
            };
            let own = for_validators.and_then(|node| args_of(name, node));
            let own = own.map_or(Ok(Vec::new()), Node::words)?;
            validator_args.push([own, solution_args.clone()].concat());
        }
        Ok(CaseOptions {
            group: Some(group.to_owned()),
            solution_args,
            checker_args,
            validator_args,
            ..CaseOptions::default()
        })
    }

    fn self_tests(&self, data: &Path, above: &InheritedSettings) -> Result<Vec<SelfTest>> {
        let mut tests = Vec::new();
        for name in ["invalid_input", "invalid_output", "valid_output"] {
            let folder = data.join(name);
            if !folder.is_dir() {
                continue;
            }
            let inherited = above.with(self.group_settings(&folder)?);
            let files = tree::files(&folder)?;
            for file in files.iter().filter(|it| it.name.ends_with(".in")) {
                let own = yaml::read(&file.path.with_extension("yaml"))?;
                let kind = match name {
                    "invalid_input" => SelfTestKind::Input,
                    _ => SelfTestKind::Output {
                        output: file.path.with_extension("out"),
                        answer: file.path.with_extension("ans"),
                    },
                };
                tests.push(SelfTest {
                    input: file.path.clone(),
                    kind,
                    passes: name == "valid_output",
                    options: self.options(name, &inherited.with(own))?,
                });
            }
        }
        Ok(tests)
    }
}

/// The inputs and subfolders of a folder, by name and then by whether each is a folder.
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

/// Arguments are for all validators, or a map gives them by name.
fn args_of<'a>(validator: &str, node: &'a Node) -> Option<&'a Node> {
    if !node.is_map() {
        return Some(node);
    }
    let stem = validator.rsplit_once('.').map_or(validator, |it| it.0);
    let Some(flags) = node.get("flags") else {
        return node.entry(validator).or(node.entry(stem));
    };
    let name = node.get("name").and_then(|name| name.text().ok());
    name.is_none_or(|name| name == validator || name == stem)
        .then_some(flags)
}
