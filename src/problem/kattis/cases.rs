//! `data/`: cases, their arguments, and the tests of the validators.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Reader;
use super::groups::{Child, Folder};
use super::settings::USUAL_OUTPUT;
use crate::error::{Error, Result, shown};
use crate::problem::document::Document;
use crate::problem::tree::{self, DEPTH_LIMIT, Entry};
use crate::problem::yaml::{self, Node};
use crate::problem::{Case, CaseOptions, InputSource, Problem, SelfTest, SelfTestKind};

/// The settings files that bear on a case or a folder, the nearest last.
#[derive(Clone, Default)]
pub struct Layers(Vec<Node>);

impl Layers {
    fn with(&self, settings: Option<Node>) -> Self {
        Self(self.0.iter().cloned().chain(settings).collect())
    }

    /// The nearest value of a key, under any of its `names`. A null one overrides too.
    pub fn get(&self, names: &[&str]) -> Option<&Node> {
        let own = |layer| names.iter().find_map(|name| Node::entry(layer, name));
        self.0.iter().rev().find_map(own)
    }
}

struct Walk<'a> {
    reader: &'a Reader<'a>,
    validator_names: &'a [String],
    /// Interactors often have no use for an answer.
    needs_answers: bool,
}

impl Reader<'_> {
    pub(super) fn read_data(
        &self,
        problem: &mut Problem,
        validator_names: &[String],
    ) -> Result<()> {
        let Some(data) = self.package.find("data")? else {
            return Ok(());
        };
        let walk = Walk {
            reader: self,
            validator_names,
            needs_answers: problem.interactor.is_none(),
        };
        let root = walk.folder(&data, "", &Layers::default(), &mut problem.cases)?;
        problem.scoring = self.scoring(&root)?;
        problem.self_tests = walk.self_tests(&data, &root.layers)?;
        let answers = problem.cases.iter().filter_map(|it| it.answer.as_ref());
        let largest = answers
            .filter_map(|path| Some(path.metadata().ok()?.len()))
            .max();
        let usual = USUAL_OUTPUT.max(2 * largest.unwrap_or_default());
        problem.limits.output.get_or_insert(usual);
        Ok(())
    }

    pub(super) fn warn_of_ungenerated_cases(&self, problem: &mut Problem) {
        let has_secrets = problem
            .cases
            .iter()
            .any(|it| it.name.starts_with("secret/"));
        if !has_secrets && self.package.root.join("generators").is_dir() {
            let error = Error::new("there are no secret cases, and generators/ is never run");
            let error = error.help("generate the cases with the package's own tool first");
            problem.warnings.push(error.in_file(&self.package.root));
        }
    }
}

impl Walk<'_> {
    /// `name` is the folder's path below `data/`.
    fn folder(
        &self,
        path: &Path,
        name: &str,
        above: &Layers,
        cases: &mut Vec<Case>,
    ) -> Result<Folder> {
        if name.matches('/').count() >= DEPTH_LIMIT {
            return Err(tree::too_deep(path));
        }
        let own = self.group_settings(path)?;
        let layers = above.with(own.clone());
        let shared = Arc::new(self.options(name, &layers)?);
        let mut children = Vec::new();
        for ((stem, is_dir), entry) in listing(path, name.is_empty())? {
            let full = Path::new(name).join(&stem).to_string_lossy().into_owned();
            if is_dir {
                children.push(Child::Folder(self.folder(
                    &entry.path,
                    &full,
                    &layers,
                    cases,
                )?));
                continue;
            }
            let mut case = Case::new(&full, InputSource::File(entry.path.clone()), &shared);
            case.answer = self.answer(&entry.path)?;
            if let Some(options) = self.own_options(&entry.path, name, &layers)? {
                case.options = Arc::new(options);
            }
            children.push(Child::Case(Arc::clone(&case.name)));
            cases.push(case);
        }
        Ok(Folder {
            name: name.to_owned(),
            own,
            layers,
            children,
        })
    }

    fn group_settings(&self, folder: &Path) -> Result<Option<Node>> {
        let paths = ["test_group.yaml", "testdata.yaml"].map(|name| folder.join(name));
        let Some(path) = paths.iter().find(|path| path.exists()) else {
            return Ok(None);
        };
        let mut document = Document::read(path)?;
        for (pattern, value) in &self.reader.settings.constants {
            document.text = document.text.replace(pattern, value).into();
        }
        // An empty file still makes its folder a group.
        let empty = Document {
            text: "{}".into(),
            ..document.clone()
        };
        yaml::parse(document)?.map_or_else(|| yaml::parse(empty), |node| Ok(Some(node)))
    }

    fn answer(&self, input: &Path) -> Result<Option<PathBuf>> {
        let path = input.with_extension("ans");
        match path.exists() {
            true => Ok(Some(path)),
            false if !self.needs_answers => Ok(None),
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
        layers: &Layers,
    ) -> Result<Option<CaseOptions>> {
        let (own, folder) = (
            yaml::read(&input.with_extension("yaml"))?,
            input.with_extension("files"),
        );
        if own.is_none() && !folder.is_dir() {
            return Ok(None);
        }
        let mut options = self.options(group, &layers.with(own))?;
        if folder.is_dir() {
            let files = tree::files(&folder)?.into_iter();
            options.files = files.map(|file| (file.name, file.path)).collect();
        }
        Ok(Some(options))
    }

    fn options(&self, group: &str, layers: &Layers) -> Result<CaseOptions> {
        let solution_args = layers.get(&["args"]).map_or(Ok(Vec::new()), Node::words)?;
        let for_checker = layers.get(&["output_validator_args", "output_validator_flags"]);
        let for_checker = for_checker.map(|node| node.get("flags").unwrap_or(node));
        let mut checker_args = self.reader.settings.validator_flags.clone();
        checker_args.extend(for_checker.map_or(Ok(Vec::new()), Node::words)?);
        let for_validators = layers.get(&["input_validator_args", "input_validator_flags"]);
        let mut validator_args = Vec::new();
        for name in self.validator_names {
            let own = for_validators.and_then(|node| args_of(name, node));
            let own = own.map_or(Ok(Vec::new()), Node::words)?;
            validator_args.push([own, solution_args.clone()].concat());
        }
        Ok(CaseOptions {
            group: Some(group.to_owned()),
            solution_args,
            checker_args,
            validator_args,
            files: Vec::new(),
        })
    }

    fn self_tests(&self, data: &Path, above: &Layers) -> Result<Vec<SelfTest>> {
        let mut tests = Vec::new();
        for (name, of_output, passes) in [
            ("invalid_input", false, false),
            ("invalid_output", true, false),
            ("valid_output", true, true),
        ] {
            let folder = data.join(name);
            if !folder.is_dir() {
                continue;
            }
            let layers = above.with(self.group_settings(&folder)?);
            for file in tree::files(&folder)?
                .iter()
                .filter(|it| it.name.ends_with(".in"))
            {
                let own = yaml::read(&file.path.with_extension("yaml"))?;
                let kind = match of_output {
                    false => SelfTestKind::Input,
                    true => SelfTestKind::Output {
                        output: file.path.with_extension("out"),
                        answer: file.path.with_extension("ans"),
                    },
                };
                tests.push(SelfTest {
                    input: file.path.clone(),
                    kind,
                    passes,
                    options: self.options(name, &layers.with(own))?,
                });
            }
        }
        Ok(tests)
    }
}

/// The inputs and subfolders of a folder, by name and then by whether each is a folder.
fn listing(path: &Path, is_root: bool) -> Result<BTreeMap<(String, bool), Entry>> {
    let keyed = |entry: Entry| {
        let stem = match entry.name.as_str() {
            "sample" | "secret" if entry.is_dir => entry.name.as_str(),
            name if is_root || name.starts_with('-') || name.ends_with(".files") => return None,
            name if entry.is_dir => name,
            name => name.strip_suffix(".in")?,
        };
        Some(((stem.to_owned(), entry.is_dir), entry))
    };
    Ok(tree::children(path)?
        .into_iter()
        .filter_map(keyed)
        .collect())
}

/// Arguments are for all validators, or a map gives them by name.
fn args_of<'a>(validator: &str, node: &'a Node) -> Option<&'a Node> {
    if !node.is_map() {
        return Some(node);
    }
    let stem = validator
        .rsplit_once('.')
        .map_or(validator, |(stem, _)| stem);
    let Some(flags) = node.get("flags") else {
        return node.entry(validator).or(node.entry(stem));
    };
    let name = node.get("name").and_then(|name| name.text().ok());
    name.is_none_or(|name| name == validator || name == stem)
        .then_some(flags)
}
