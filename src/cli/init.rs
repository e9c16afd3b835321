//! `judge init`: writes a small working problem from the templates in `scaffold/`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, context};
use schemars::JsonSchema;
use serde::Serialize;

use super::command_line::quoted;
use super::session::{Report, Session};
use crate::report::escape::one_line;
use crate::report::style::{BOLD, paint};
use judge_exec::error::{Context, Error, Result, shown};
use judge_exec::program::{Language, Languages, Tool};

/// One of the problems that can be written.
struct ProblemKind {
    /// What judge.toml.jinja calls it.
    kind: &'static str,
    /// Each file's name and text, except for the solutions and `judge.toml`.
    files: &'static [(&'static str, &'static str)],
    /// Each language's name and the template of its solutions, in order of preference.
    solutions: &'static [(&'static str, &'static str)],
}

const SPEC: (&str, &str) = ("input.spec", include_str!("scaffold/input.spec"));
const SAMPLE: (&str, &str) = ("cases/sample.in", "6\n2 -3 4 -1 3 -5\n");

const PLAIN: ProblemKind = ProblemKind {
    kind: "plain",
    files: &[SPEC, SAMPLE, ("cases/sample.ans", "6\n")],
    solutions: &[
        ("cpp", include_str!("scaffold/cpp.jinja")),
        ("python3", include_str!("scaffold/python.jinja")),
        ("rust", include_str!("scaffold/rust.jinja")),
        ("c", include_str!("scaffold/c.jinja")),
        ("java", include_str!("scaffold/java.jinja")),
        ("go", include_str!("scaffold/go.jinja")),
        ("javascript", include_str!("scaffold/javascript.jinja")),
        ("kotlin", include_str!("scaffold/kotlin.jinja")),
        ("pascal", include_str!("scaffold/pascal.jinja")),
    ],
};

const WITH_CHECKER: ProblemKind = ProblemKind {
    kind: "checker",
    files: &[
        SPEC,
        ("output.spec", include_str!("scaffold/checker/output.spec")),
        ("score.py", include_str!("scaffold/checker/score.py")),
        SAMPLE,
        ("cases/sample.ans", "3 5\n"),
    ],
    solutions: &[
        ("cpp", include_str!("scaffold/checker/cpp.jinja")),
        ("python3", include_str!("scaffold/checker/python.jinja")),
    ],
};

const INTERACTIVE: ProblemKind = ProblemKind {
    kind: "interactive",
    files: &[
        (
            "input.spec",
            include_str!("scaffold/interactive/input.spec"),
        ),
        (
            "interactor.py",
            include_str!("scaffold/interactive/interactor.py"),
        ),
        ("cases/sample.in", "10 7\n"),
    ],
    solutions: &[
        ("cpp", include_str!("scaffold/interactive/cpp.jinja")),
        ("python3", include_str!("scaffold/interactive/python.jinja")),
    ],
};

/// Write a small problem that works, to start from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge init && judge run
  judge init my-problem --language python
  judge init my-problem --checker --subtasks")]
pub struct Args {
    /// Where to write it [default: here]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// cpp, python, rust, c, java, go, javascript, kotlin or pascal [default: the first installed]
    #[arg(short, long, value_name = "NAME")]
    language: Option<String>,
    /// A problem with several right answers, and its checker; in cpp or python
    // It shadows the global `--checker`, whose type it must have.
    #[arg(
        long,
        num_args = 0,
        default_missing_value = "",
        conflicts_with = "interactive"
    )]
    checker: Option<String>,
    /// An interactive problem; in cpp or python
    #[arg(long)]
    interactive: bool,
    /// Add subtasks with points
    #[arg(long)]
    subtasks: bool,
}

impl Args {
    fn template(&self) -> &'static ProblemKind {
        match (&self.checker, self.interactive) {
            (Some(_), _) => &WITH_CHECKER,
            (None, true) => &INTERACTIVE,
            (None, false) => &PLAIN,
        }
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Scaffold {
    /// The files that were written.
    files: Vec<String>,
    /// Commands to try.
    next: Vec<String>,
}

pub fn execute(args: &Args, session: &Session, result: &mut Scaffold) -> Result<()> {
    let folder = args.folder.as_ref().unwrap_or(&session.global.directory);
    let languages = Languages::default();
    let (language, solution) = choose(&languages, args.template(), args.language.as_deref())?;
    if let Some(tool) = missing_tool(language) {
        let message = format!("`{tool}` is not installed, and these solutions need it");
        session.warn(&Error::new(message));
    }
    let extension = &language.extensions[0];
    let files = files(args, solution, extension).context("cannot fill in the scaffold")?;
    let paths = Vec::from_iter(files.iter().map(|(name, _)| folder.join(name)));
    if let Some(taken) = paths.iter().rfind(|path| path.symlink_metadata().is_ok()) {
        let message = format!("{} exists already, so nothing was written", shown(taken));
        return Err(Error::new(message).help("name a new folder, as in `judge init my-problem`"));
    }
    for (path, (_, text)) in paths.iter().zip(&files) {
        create(path, text).on_path("write", path)?;
        result.files.push(shown(path));
    }
    let elsewhere = Some(shown(folder)).filter(|folder| folder != ".");
    let next = &mut result.next;
    next.extend(elsewhere.map(|folder| format!("cd {}", quoted(folder.as_ref()))));
    next.push("judge run".to_owned());
    next.push(format!("judge stress solutions/wrong.{extension}"));
    Ok(())
}

/// The language that `name` asks for, or else the first installed, with its template of solutions.
fn choose<'a>(
    languages: &'a Languages,
    template: &ProblemKind,
    name: Option<&str>,
) -> Result<(&'a Language, &'static str)> {
    let mut offered = (template.solutions.iter())
        .filter_map(|(name, text)| Some((languages.named(name).ok()?, *text)));
    let Some(name) = name else {
        let installed = offered.clone().find(|(it, _)| missing_tool(it).is_none());
        return (installed.or(offered.next())).ok_or_else(|| Error::new("no language is known"));
    };
    let word = name.to_lowercase();
    let by_extension = languages.of_file(format!("a.{word}").as_ref());
    let wanted = by_extension.or_else(|| languages.named(&word).ok());
    let chosen = offered.find(|(it, _)| wanted.is_some_and(|wanted| wanted.name == it.name));
    chosen.ok_or_else(|| {
        let known = Vec::from_iter(template.solutions.iter().map(|it| it.0)).join(", ");
        Error::new(format!("there is no such scaffold in `{name}`"))
            .help(format!("use one of {known}"))
    })
}

fn missing_tool(language: &Language) -> Option<&str> {
    (language.tools().into_iter()).find(|tool| Tool::find(tool).is_none())
}

/// Each file's name and text. `judge.toml` is last, so that a half-written folder is not a problem.
fn files(
    args: &Args,
    solution: &str,
    extension: &str,
) -> Result<Vec<(String, String)>, minijinja::Error> {
    let template = args.template();
    let mut templates = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    let syntax = syntax.trim_blocks(true).keep_trailing_newline(true);
    templates.set_syntax(syntax.build()?);
    let fixed = template.files.iter();
    let mut files = Vec::from_iter(fixed.map(|&(name, text)| (name.into(), text.into())));
    for role in ["reference", "right", "wrong"] {
        let text = templates.render_str(solution, context! { role })?;
        files.push((format!("solutions/{role}.{extension}"), text));
    }
    let manifest = include_str!("scaffold/judge.toml.jinja");
    let settings = context! { extension, kind => template.kind, subtasks => args.subtasks };
    let manifest = templates.render_str(manifest, settings)?;
    files.push(("judge.toml".into(), manifest));
    Ok(files)
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}

impl Report for Scaffold {
    const KIND: &str = "init";

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for file in &self.files {
            writeln!(out, "wrote {}", one_line(file))?;
        }
        if !self.next.is_empty() {
            writeln!(out, "\nNow try:")?;
        }
        (self.next.iter()).try_for_each(|line| writeln!(out, "  {}", paint(BOLD, one_line(line))))
    }
}
