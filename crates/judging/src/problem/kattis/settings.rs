//! Opens a Kattis package's settings files, and reads those that hold for the whole problem:
//! `problem.yaml`, `.timelimit` and `domjudge-problem.ini`. The format has a *legacy* version and
//! the newer 2025-09. A key that is neither read nor listed as harmless is an error.

use std::path::Path;
use std::time::Duration;

use crate::problem::package::{Package, unsupported};
use crate::problem::settings::{Node, SettingsFile, Syntax, choose};
use crate::problem::sources::known_language;
use crate::problem::tree::TreeEntry;
use crate::problem::{Metadata, Problem, StderrRule, TimeRule, TimedSubmission, values};
use judge_exec::data::read_document;
use judge_exec::error::{Error, Result};
use judge_exec::verdict::{parse_duration, parse_size, show_duration};

/// The names of a folder's settings file: that of 2025-09, and the legacy one.
pub const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
/// The extensions of the files that a statement shows in place of a sample's input.
pub const SHOWN_INPUTS: [&str; 3] = ["in.statement", "in.download", "interaction"];

// The format's defaults for `limits`.
const USUAL_MEMORY: u64 = 2 << 30;
const USUAL_VALIDATION_TIME: Duration = Duration::from_secs(60);
const USUAL_PASSES: usize = 2;
/// The output limit of a package that sets none, unless its answers are larger.
pub const USUAL_OUTPUT: u64 = 8 << 20;

/// The keys of `problem.yaml` that decide no verdict: those that describe the problem, limits on
/// other programs than solutions, and the margins by which the package checks its own time limit.
#[rustfmt::skip]
const HARMLESS: [&str; 25] = [
    "name", "short-name", "uuid", "version", "author", "credits", "source", "source_url", "license",
    "rights_owner", "embargo_until", "keywords", "verified", "comment", "libraries",
    "allow_file_writing", "grading/show_test_data_groups", "scoring/show_test_data_groups",
    "limits/compilation_time", "limits/compilation_memory", "limits/validation_output",
    "limits/generator_time", "limits/visualizer_time", "limits/time_safety_margin",
    "limits/time_multipliers/time_limit_to_tle",
];

/// The keys that early packages have under `grading`, and later ones in `testdata.yaml`.
const OLD_GRADING_KEYS: [&str; 5] = [
    "accept_score",
    "reject_score",
    "range",
    "on_reject",
    "custom_scoring",
];

/// The keys of `domjudge-problem.ini` that place the problem in a contest.
#[rustfmt::skip]
const HARMLESS_IN_INI: [&str; 9] = [
    "name", "short-name", "probid", "externalid", "cid", "color", "points", "allow_submit",
    "allow_judge",
];

/// The top-level settings, on which the reading of the rest of the package depends.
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
    /// Whether `validation` is given, and not left to its default.
    pub states_validation: bool,
    /// BAPCtools' `ans_is_output: false`, for answers that hold only what the checker needs.
    pub answers_are_no_outputs: bool,
    pub validator_flags: Vec<String>,
    /// Pairs such as `{{max_n}}` and `100`.
    pub constants: Vec<(String, String)>,
    time_limit: Option<Duration>,
    /// With no stated limit, a measured time is multiplied by this, and rounded up to `time_step`.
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

    /// The settings file of a folder of `data/`, if it has one.
    pub fn group_settings(&self, folder: &Path) -> Result<Option<Node>> {
        let paths = GROUP_FILES.map(|name| folder.join(name));
        let mut paths = paths.into_iter().filter(|it| it.exists());
        let Some(path) = paths.next() else {
            return Ok(None);
        };
        let file = SettingsFile::read(&path)?;
        if let Some(other) = paths.next()
            && SettingsFile::read(&other)?.text != file.text
        {
            let error = Error::new("the folder has a test_group.yaml too, which differs");
            let help = "put the settings in one of them";
            return Err(error.in_file(&other).help(help));
        }
        self.open(file).map(Some)
    }

    /// The settings file of the case whose input is `input`, if it has one.
    pub fn case_settings(&self, input: &Path) -> Result<Option<Node>> {
        let path = input.with_extension("yaml");
        if !path.exists() {
            return Ok(None);
        }
        self.open(SettingsFile::read(&path)?).map(Some)
    }

    fn open(&self, mut file: SettingsFile) -> Result<Node> {
        file.text = self.with_constants(&file.text).into();
        self.package.open_settings(file, Syntax::Yaml)
    }

    /// `text` with each constant, such as `{{max_n}}`, replaced by its value.
    pub fn with_constants(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (pattern, value) in &self.settings.constants {
            text = text.replace(pattern, value);
        }
        text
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
        if let Some(root) = package.settings("problem.yaml", Syntax::Yaml)? {
            root.ignore(&HARMLESS);
            let is_legacy = root.choice_at("problem_format_version", &VERSIONS)?;
            settings.legacy = is_legacy.unwrap_or(true);
            settings.read_kind(&root)?;
            settings.read_limits(&root, problem)?;
            settings.read_other_keys(&root, problem)?;
            problem.metadata = metadata(&root);
            // Refuse unknown keys now, or a misspelt one would show as a puzzling error in another
            // file.
            root.refuse_unread()?;
        }
        problem.conventions.stderr = if settings.legacy {
            StderrRule::NotCounted
        } else {
            StderrRule::AddedToStdout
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
        self.states_validation = root.get("validation").is_some();
        self.custom_validation |= self.interactive || self.multi_pass;
        Ok(())
    }

    fn read_limits(&mut self, root: &Node, problem: &mut Problem) -> Result<()> {
        problem.passes = if self.multi_pass { USUAL_PASSES } else { 1 };
        let Some(limits) = root.get("limits") else {
            return Ok(());
        };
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
        let factor = limits.get_among(&["time_multipliers.ac_to_time_limit", "time_multiplier"])?;
        self.time_factor = factor.map(|it| it.parsed(values::factor)).transpose()?;
        if self.multi_pass {
            let passes = limits.parsed_at("validation_passes", values::passes)?;
            problem.passes = passes.unwrap_or(USUAL_PASSES);
        }
        let why = "the problem's type is not `multi-pass`";
        limits.refuse_misplaced(&["validation_passes"], why)
    }

    fn read_other_keys(&mut self, root: &Node, problem: &mut Problem) -> Result<()> {
        self.validator_flags = root.words_at("validator_flags")?;
        self.answers_are_no_outputs =
            root.parsed_at("ans_is_output", values::truth)? == Some(false);
        if let Some(objective) = root.get_among(&["grading.objective", "scoring.objective"])? {
            self.minimise = objective.choice(&[("max", false), ("min", true)])?;
        }
        if let Some(languages) = root.get("languages").filter(|it| it.text() != Ok("all")) {
            for code in languages.words()? {
                let known =
                    known_language(&code, &problem.languages).map_err(|it| languages.locate(it))?;
                problem.attachments.languages.push(known);
            }
        }
        // Reading all of these marks them as known, so a problem with no scores may have any of
        // them.
        let old = OLD_GRADING_KEYS.map(|key| root.get("grading")?.get(key));
        if let Some(node) = old.into_iter().flatten().next()
            && self.scoring
        {
            let error = node.locate(unsupported("a score that problem.yaml sets"));
            return Err(error.help("move the key to data/testdata.yaml"));
        }
        for (name, constant) in root.entries_at("constants")? {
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
        let in_yaml = self.time_limit;
        if let Some(ini) = package.settings("domjudge-problem.ini", Syntax::Ini)? {
            ini.ignore(&HARMLESS_IN_INI);
            problem.metadata.title = problem.metadata.title.take().or(ini.label_at("name"));
            if let Some(node) = ini.get("timelimit") {
                self.offer_time_limit(node.parsed(parse_duration)?)
                    .map_err(|it| node.locate(it))?;
            }
            for key in ["special_run", "special_compare"] {
                if let Some(node) = ini.get(key)
                    && !self.custom_validation
                {
                    let error = unsupported(&format!("DOMjudge's own program `{}`", node.text()?));
                    let remedy = "put it in output_validators/ and set `validation: custom`";
                    return Err(node.locate(error.help(remedy)));
                }
            }
        }
        if let Some(path) = package.find(".timelimit")? {
            let place = |error: Error| error.in_file(&path).at_line(1);
            let limit =
                parse_duration(read_document(&path)?.trim()).map_err(|it| place(Error::new(it)))?;
            match self.offer_time_limit(limit).map_err(place) {
                // Both files are DOMjudge's, and it prefers the ini, so their conflict is a
                // warning.
                Err(error) if in_yaml.is_none() => {
                    problem.warnings.push(error.help("the other is used"))
                }
                offered => offered?,
            }
        }
        Ok(())
    }

    /// Sets the time limit. Fails if another file has given a different one.
    fn offer_time_limit(&mut self, offered: Duration) -> Result<()> {
        let limit = *self.time_limit.get_or_insert(offered);
        if limit == offered {
            return Ok(());
        }
        let limit = show_duration(limit);
        let message = format!("another file gives a time limit of {limit}");
        Err(Error::new(message).help("remove one of them"))
    }

    /// Sets the stated time limit, or else the rule that infers one from the `timed` submissions.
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
    let title = root.label_at("name").or(root.label_at("name.en"));
    let keys = ["credits.authors", "credits", "author"];
    let people = keys.iter().find_map(|key| root.get(key));
    let people = people.map(Node::items).unwrap_or_default().iter();
    let names = people.flat_map(|it| it.get("name").unwrap_or(it).text());
    Metadata {
        title: title.or(in_first_language().map(String::from)),
        author: Some(Vec::from_iter(names).join(", ")).filter(|it| !it.is_empty()),
        license: root.label_at("license").filter(|it| it != "unknown"),
        ..Metadata::default()
    }
}

/// The words of `type` or `validation`. Early drafts of the format wrote them as a map of booleans.
fn kind_words(node: &Node) -> Result<Vec<String>> {
    if !node.is_map() {
        return node.words();
    }
    let mut words = Vec::new();
    for (word, truth) in node.entries()? {
        word.choice(&TYPES)?;
        if truth.parsed(values::truth)? {
            words.push(word.text()?.to_owned());
        }
    }
    Ok(words)
}
