//! `judge doctor`: reports how well this machine can isolate programs, where the cache is, and
//! which languages' compilers and interpreters are installed.

use std::io::{self, Write};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::session::{Report, Session};
use crate::report::blocks::Table;
use crate::report::escape::one_line;
use crate::report::style::{BOLD, CAUTION, DIM, GOOD, paint};
use judge_exec::error::Result;
use judge_exec::process::{Isolation, Profile, SandboxMode, stack_ceiling};
use judge_exec::program::{Language, Languages, Tool};
use judge_exec::store::Store;
use judge_exec::verdict::show_size;

/// Show the isolation level in force and the toolchains found
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  judge doctor --sandbox require    fail unless isolation is full"
)]
pub struct Args {}

#[derive(Default, Serialize, JsonSchema)]
pub struct DoctorResult {
    isolation: Option<IsolationStatus>,
    /// The system's hard limit on stacks, if it has one.
    stack_limit_kib: Option<u64>,
    cache: String,
    toolchains: Vec<ToolchainStatus>,
}

#[derive(Serialize, JsonSchema)]
struct IsolationStatus {
    /// `full`, `partial` or `none`.
    level: &'static str,
    /// 0 without Landlock.
    landlock_abi: u8,
    seccomp: bool,
    /// What programs can do that full isolation would stop.
    shortfall: Option<&'static str>,
    /// What right programs cannot do on this machine, though they can on others.
    limitation: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct ToolchainStatus {
    language: String,
    /// Those of its programs that are not installed.
    missing: Vec<String>,
    path: Option<String>,
    version: Option<String>,
}

pub fn execute(_: &Args, session: &Session, result: &mut DoctorResult) -> Result<()> {
    let isolation = Isolation::detect(match session.global.sandbox {
        SandboxMode::Off => SandboxMode::Off,
        _ => SandboxMode::Auto,
    })?;
    // A broken judge.toml is no reason to withhold the rest.
    let problems = session.problems().inspect_err(|error| session.warn(error));
    let problems = problems.unwrap_or_default();
    let engine = session.start_untimed(&problems);
    let languages = (problems.first()).map_or_else(Languages::default, |it| it.languages.clone());
    let languages: Vec<&Language> = languages.iter().collect();
    *result = DoctorResult {
        isolation: Some(IsolationStatus {
            level: isolation.level(),
            landlock_abi: isolation.landlock_abi,
            seccomp: isolation.seccomp,
            shortfall: isolation.shortfall(),
            limitation: isolation.limitation(),
        }),
        stack_limit_kib: stack_ceiling().map(|bytes| bytes >> 10),
        cache: Store::open()?.root().display().to_string(),
        toolchains: languages.into_par_iter().map(toolchain).collect(),
    };
    // Start a sandbox, since a kernel may report Landlock or seccomp and still refuse them.
    engine?.executor.lease(Profile::Run).map(drop)
}

fn toolchain(language: &Language) -> ToolchainStatus {
    let tools: Vec<_> = language
        .tools()
        .into_iter()
        .map(|name| (name, Tool::find(name)))
        .collect();
    let missing = tools.iter().filter(|(_, tool)| tool.is_none());
    let first = tools.first().and_then(|(_, tool)| tool.as_ref());
    // Asking for a version runs the tool outside the sandbox. That is not done for a tool which
    // only a problem's own settings name, since it could be any program.
    let is_built_in = Languages::default()
        .iter()
        .any(|row| row.tools().first() == language.tools().first());
    ToolchainStatus {
        language: language.name.clone(),
        missing: missing.map(|(name, _)| name.to_string()).collect(),
        path: first.map(|tool| tool.path.display().to_string()),
        version: first.filter(|_| is_built_in).and_then(Tool::version),
    }
}

impl Report for DoctorResult {
    const KIND: &str = "doctor";

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(isolation) = &self.isolation else {
            return Ok(());
        };
        let level = match (isolation.shortfall, isolation.limitation) {
            (None, Some(limitation)) => format!("{}: {limitation}", paint(CAUTION, "limited")),
            (None, None) => format!(
                "{}: Landlock (ABI {}) and seccomp",
                paint(GOOD, isolation.level),
                isolation.landlock_abi
            ),
            (Some(lack), _) => format!("{}: {lack}", paint(CAUTION, isolation.level)),
        };
        let stack = match self.stack_limit_kib {
            None => "may grow to the memory limit".to_owned(),
            Some(kib) => paint(
                CAUTION,
                format!("limited to {} by the system", show_size(kib << 10)),
            ),
        };
        for (label, value) in [
            ("isolation", level),
            ("stack    ", stack),
            ("cache    ", one_line(&self.cache)),
        ] {
            writeln!(out, "{}  {value}", paint(BOLD, label))?;
        }
        writeln!(out)?;
        let mut table = Table::new(&["language", "toolchain", "path"]);
        for toolchain in &self.toolchains {
            let state = match &toolchain.missing[..] {
                [] => one_line(toolchain.version.as_deref().unwrap_or("found"))
                    .chars()
                    .take(56)
                    .collect(),
                missing => paint(DIM, one_line(&format!("not found: {}", missing.join(", ")))),
            };
            let path = one_line(toolchain.path.as_deref().unwrap_or_default());
            table.row([one_line(&toolchain.language), state, path]);
        }
        table.write(out, &["path"])
    }
}
