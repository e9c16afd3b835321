//! `problem.yaml`, `.timelimit` and `domjudge-problem.ini`.

use std::path::Path;
use std::time::Duration;

use crate::data::read_document;
use crate::error::{Error, Result};
use crate::problem::package::{Package, unsupported};
use crate::problem::tree::TreeEntry;
use crate::problem::yaml::{Node, choose};
use crate::problem::{Metadata, Problem, StderrRule, TimeRule, TimedSubmission, values};
use crate::verdict::{parse_duration, parse_size, show_duration};

const USUAL_MEMORY: u64 = 2 << 30;
const USUAL_VALIDATION_TIME: Duration = Duration::from_secs(60);
const USUAL_PASSES: usize = 2;
/// The output limit of a package that sets none, unless its answers are larger.
pub const USUAL_OUTPUT: u64 = 8 << 20;

#[rustfmt::skip]
const KEYS: [&str; 24] = [
    "problem_format_version", "type", "name", "uuid", "version", "author", "credits", "source",
    "source_url", "license", "rights_owner", "embargo_until", "keywords", "limits", "validation",
    "validator_flags", "grading", "scoring", "languages", "allow_file_writing", "constants",
    "libraries", "ans_is_output", "verified",
];

#[rustfmt::skip]
const LIMITS: [&str; 16] = [
    "time_limit", "time_multiplier", "time_multipliers", "time_resolution", "time_safety_margin",
    "memory", "output", "code", "compilation_time", "compilation_memory", "validation_time",
    "validation_memory", "validation_output", "validation_passes", "generator_time",
    "visualizer_time",
];

/// The top-level settings that the rest of the package is read by.
#[derive(Default)]
pub struct ProblemSettings {
    pub legacy: bool,
    pub scoring: bool,
    /// Whether a lower score is the better one.
    pub minimise: bool,
    pub interactive: bool,
    pub multi_pass: bool,
    /// Whether the problem cannot do without an output validator of its own.
    pub custom_validation: bool,
    pub validator_flags: Vec<String>,
    /// Pairs such as `{{max_n}}` and `100`.
    pub constants: Vec<(String, String)>,
    time_limit: Option<Duration>,
    time_factor: Option<f64>,
    time_step: Option<Duration>,
}

#[derive(Clone, Copy)]
enum ProblemType {
    Plain,
    Custom,
    Scoring,
    Interactive,
    MultiPass,
    SubmitAnswer,
}

/// The words of `type` and of `validation`.
const TYPES: [(&str, ProblemType); 8] = [
    ("pass-fail", ProblemType::Plain),
    ("default", ProblemType::Plain),
    ("custom", ProblemType::Custom),
    ("score", ProblemType::Custom),
    ("scoring", ProblemType::Scoring),
    ("interactive", ProblemType::Interactive),
    ("multi-pass", ProblemType::MultiPass),
    ("submit-answer", ProblemType::SubmitAnswer),
];

/// Whether each version is the legacy one.
const VERSIONS: [(&str, bool); 7] = [
    ("legacy", true),
    ("legacy-icpc", true),
    ("draft", false),
    ("2023-07-draft", false),
    ("2023-07", false),
    ("2025-09-draft", false),
    ("2025-09", false),
];

/// A package with its top-level settings.
pub struct KattisPackage<'a> {
    pub package: &'a Package,
    pub settings: ProblemSettings,
}

impl<'a> KattisPackage<'a> {
    pub fn read(package: &'a Package, problem: &mut Problem) -> Result<Self> {
        let settings = ProblemSettings::read(package, problem)?;
        Ok(Self { package, settings })
    }

    /// The entries of a folder, but for those that the format says to ignore.
    pub fn entries(&self, folder: impl AsRef<Path>) -> Result<Vec<TreeEntry>> {
        let mut entries = self.package.children(folder)?;
        entries.retain(|entry| !entry.name.starts_with('-'));
        Ok(entries)
    }
}

impl ProblemSettings {
    fn read(package: &Package, problem: &mut Problem) -> Result<Self> {
        let mut settings = Self {
            legacy: true,
            ..Self::default()
        };
        problem.limits.memory = USUAL_MEMORY;
        problem.conventions.checker_time = USUAL_VALIDATION_TIME;
        if let Some(root) = package.yaml("problem.yaml")? {
            if let Some(version) = root.get("problem_format_version") {
                settings.legacy = version.choice(&VERSIONS)?;
            }
            problem.warnings.extend(root.unknown_keys(&KEYS)?);
            settings.read_kind(&root)?;
            settings.read_limits(&root, problem)?;
            settings.read_other_keys(&root, problem)?;
            problem.metadata = metadata(&root);
        }
        problem.conventions.stderr = match settings.legacy {
            true => StderrRule::NotCounted,
            false => StderrRule::AddedToStdout,
        };
        package.find_statement(&["statement", "problem_statement", "problem.pdf"], problem);
        settings.read_domjudge(package, problem)?;
        Ok(settings)
    }

    fn read_kind(&mut self, root: &Node) -> Result<()> {
        for node in root.get("type").into_iter().chain(root.get("validation")) {
            for word in kind_words(node)? {
                match choose(&word, &TYPES).map_err(|error| node.locate(error))? {
                    ProblemType::Plain => {}
                    ProblemType::Custom => self.custom_validation = true,
                    ProblemType::Scoring => self.scoring = true,
                    ProblemType::Interactive => self.interactive = true,
                    ProblemType::MultiPass => self.multi_pass = true,
                    ProblemType::SubmitAnswer => {
                        return Err(node.locate(unsupported("submit-answer")));
                    }
                }
            }
        }
        self.custom_validation |= self.interactive || self.multi_pass;
        Ok(())
    }

    fn read_limits(&mut self, root: &Node, problem: &mut Problem) -> Result<()> {
        problem.passes = if self.multi_pass { USUAL_PASSES } else { 1 };
        let Some(limits) = root.get("limits") else {
            return Ok(());
        };
        problem.warnings.extend(limits.unknown_keys(&LIMITS)?);
        let memory = limits.parsed_at("memory", parse_size)?;
        problem.limits.memory = memory.unwrap_or(USUAL_MEMORY);
        problem.limits.output = limits.parsed_at("output", parse_size)?;
        let time = limits.parsed_at("validation_time", parse_duration)?;
        problem.conventions.checker_time = time.unwrap_or(USUAL_VALIDATION_TIME);
        let memory = limits.parsed_at("validation_memory", parse_size)?;
        problem.conventions.checker_memory = memory.unwrap_or_default();
        problem.attachments.code_limit =
            limits.parsed_at("code", |it| parse_size(&format!("{it}KiB")))?;
        self.time_limit = limits.parsed_at("time_limit", parse_duration)?;
        self.time_step = limits.parsed_at("time_resolution", parse_duration)?;
        let factor = |path| limits.parsed_at(path, values::factor);
        self.time_factor =
            factor("time_multipliers.ac_to_time_limit")?.or(factor("time_multiplier")?);
        if self.multi_pass {
            let passes = limits.parsed_at("validation_passes", values::passes)?;
            problem.passes = passes.unwrap_or(USUAL_PASSES);
        }
        Ok(())
    }

    fn read_other_keys(&mut self, root: &Node, problem: &mut Problem) -> Result<()> {
        if let Some(flags) = root.get("validator_flags") {
            self.validator_flags = flags.words()?;
        }
        let objective = root.get("grading.objective");
        if let Some(objective) = objective.or(root.get("scoring.objective")) {
            self.minimise = objective.choice(&[("max", false), ("min", true)])?;
        }
        if let Some(languages) = root.get("languages").filter(|it| it.text() != Ok("all")) {
            problem.attachments.languages = languages.words()?;
        }
        let old_keys = [
            "grading.accept_score",
            "grading.reject_score",
            "grading.range",
        ];
        if let Some(node) = old_keys.iter().find_map(|key| root.get(key))
            && self.scoring
        {
            let error = node.locate(unsupported("a score that problem.yaml sets"));
            return Err(error.help("move the key to data/testdata.yaml"));
        }
        for (name, constant) in root.get("constants").map_or(Ok(&[][..]), Node::entries)? {
            let name = name.text()?;
            let value = constant.get("value").unwrap_or(constant);
            self.define(name, value)?;
            self.define(&format!("{name}.value"), value)?;
            for (variant, value) in constant.entries().unwrap_or_default() {
                self.define(&format!("{name}.{}", variant.text()?), value)?;
            }
        }
        Ok(())
    }

    fn define(&mut self, name: &str, value: &Node) -> Result<()> {
        let pattern = ["{{", name, "}}"].concat();
        self.constants.push((pattern, value.text()?.to_owned()));
        Ok(())
    }

    fn read_domjudge(&mut self, package: &Package, problem: &mut Problem) -> Result<()> {
        if let Some(path) = package.find("domjudge-problem.ini")? {
            for (index, line) in read_document(&path)?.lines().enumerate() {
                let place = |error: Error| error.in_file(&path).at_line(index + 1);
                let (key, value) = line.split_once('=').unwrap_or_default();
                match (key.trim(), value.trim().trim_matches(['\'', '"'])) {
                    (_, "") => {}
                    ("name", name) => {
                        problem
                            .metadata
                            .title
                            .get_or_insert_with(|| name.to_owned());
                    }
                    ("timelimit", value) => self.offer_time_limit(value, place, problem)?,
                    ("special_run" | "special_compare", name) if !self.custom_validation => {
                        let error = unsupported(&format!("DOMjudge's own program `{name}`"));
                        let remedy = "put it in output_validators/ and set `validation: custom`";
                        return Err(place(error.help(remedy)));
                    }
                    _ => {}
                }
            }
        }
        if let Some(path) = package.find(".timelimit")? {
            let place = |error: Error| error.in_file(&path).at_line(1);
            self.offer_time_limit(read_document(&path)?.trim(), place, problem)?;
        }
        Ok(())
    }

    /// The first time limit that is offered stands.
    fn offer_time_limit(
        &mut self,
        text: &str,
        place: impl Fn(Error) -> Error,
        problem: &mut Problem,
    ) -> Result<()> {
        let offered = parse_duration(text).map_err(|message| place(Error::new(message)))?;
        let limit = *self.time_limit.get_or_insert(offered);
        if limit != offered {
            let used = show_duration(limit);
            let message = format!("another file gives a time limit of {used}, which is used");
            problem.warnings.push(place(Error::new(message)));
        }
        Ok(())
    }

    pub fn set_time_limit(&self, problem: &mut Problem, timed: Vec<TimedSubmission>) {
        if let Some(limit) = self.time_limit {
            problem.limits.time = limit;
            return;
        }
        let usual_factor = if self.legacy { 5.0 } else { 2.0 };
        let rule = TimeRule {
            factor: self.time_factor.unwrap_or(usual_factor),
            step: self.time_step.unwrap_or(Duration::from_secs(1)),
            timed,
        };
        rule.apply(problem);
    }
}

fn metadata(root: &Node) -> Metadata {
    let in_first_language = || root.get("name")?.entries().ok()?.first()?.1.text().ok();
    let title = root.text_at("name").or(root.text_at("name.en"));
    let keys = ["credits.authors", "credits", "author"];
    let people = keys.iter().find_map(|key| root.get(key)).map(Node::items);
    let names = people
        .into_iter()
        .flatten()
        .flat_map(|it| it.get("name").unwrap_or(it).text());
    Metadata {
        title: title.or(in_first_language().map(String::from)),
        author: Some(Vec::from_iter(names).join(", ")).filter(|it| !it.is_empty()),
        license: root.text_at("license").filter(|it| it != "unknown"),
        ..Metadata::default()
    }
}

/// Early drafts wrote `validation` as a map of booleans.
fn kind_words(node: &Node) -> Result<Vec<String>> {
    if !node.is_map() {
        return node.words();
    }
    let chosen = node.entries()?.iter().filter(|(_, truth)| truth.is_true());
    chosen
        .map(|(word, _)| word.text().map(String::from))
        .collect()
}
