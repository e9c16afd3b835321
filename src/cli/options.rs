//! The flags that every command takes.

use std::path::PathBuf;

use judge_exec::process::SandboxMode;
use judge_exec::verdict::parse_size;
use judge_judging::problem::Overrides;
use judge_judging::trial::Settings;

/// Headings in `--help`.
pub const COMMON: &str = "Common";
pub const MACHINE: &str = "This machine";

// A doc comment here would replace the description of `judge` in its help.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = COMMON)]
pub struct Global {
    /// The folder or zip that holds the problems
    #[arg(short = 'C', long, global = true, value_name = "PATH")]
    #[arg(default_value = judge_judging::problem::SHELL_FOLDER, hide_default_value = true)]
    pub directory: PathBuf,
    /// Only this problem
    #[arg(short, long, global = true, value_name = "NAME")]
    pub problem: Option<String>,
    /// Runs at a time [default: the number of cores]
    #[arg(short, long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// What goes to stdout
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: OutputFormat,
    /// Log on stderr what runs and where the time goes
    #[arg(short, long, global = true)]
    pub verbose: bool,
    /// Reuse builds, but no stored result
    #[arg(long, global = true)]
    pub fresh: bool,
    /// Treat whatever is skipped, left out, unchecked or stale as an error; fail an audit on any finding
    #[arg(long, global = true)]
    pub strict: bool,
    /// Build C and C++ solutions with ASan and UBSan
    #[arg(long, global = true)]
    pub sanitize: bool,

    /// How programs are isolated
    #[arg(long, global = true, value_name = "MODE", value_enum, default_value_t)]
    #[arg(env = "JUDGE_SANDBOX", help_heading = MACHINE, hide_env_values = true)]
    pub sandbox: SandboxMode,
    /// Let programs read this path too; may be repeated, or list several with `:`
    #[arg(long, global = true, value_name = "PATH", value_delimiter = ':')]
    #[arg(env = "JUDGE_ALLOW_READ", help_heading = MACHINE, hide_env_values = true)]
    pub allow_read: Vec<PathBuf>,
    /// Let Cargo build, outside the sandbox, the problem's Cargo programs and a Rust source that you name
    #[arg(long, global = true, help_heading = MACHINE)]
    pub cargo: bool,
    /// Scale every time limit, for a slow or a fast machine
    #[arg(long, global = true, value_name = "FACTOR", default_value = "1", value_parser = multiplier)]
    #[arg(env = "JUDGE_TIME_MULTIPLIER", help_heading = MACHINE, hide_env_values = true)]
    pub time_multiplier: f64,
    /// The size to which the cache is trimmed
    #[arg(long, global = true, value_name = "SIZE", default_value = "4GiB", value_parser = parse_size)]
    #[arg(env = "JUDGE_CACHE_LIMIT", help_heading = MACHINE, hide_env_values = true)]
    #[arg(hide_short_help = true)]
    pub cache_limit: u64,

    #[command(flatten)]
    pub overrides: Overrides,
}

/// What a command prints to stdout.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    #[default]
    Text,
    Json,
}

impl Global {
    /// The flags that say how programs are run. By default there is a job for each usable core.
    pub fn settings(&self) -> Settings {
        let cores = || {
            let visible = std::thread::available_parallelism().map_or(1, usize::from);
            visible.min(crate::cluster::allotted_cores().unwrap_or(visible))
        };
        Settings {
            jobs: self.jobs.map_or_else(cores, usize::from),
            fresh: self.fresh,
            sandbox: self.sandbox,
            sanitize: self.sanitize,
            time_multiplier: self.time_multiplier,
            cache_limit: self.cache_limit,
        }
    }
}

fn multiplier(text: &str) -> Result<f64, String> {
    let factor = text.parse().ok().filter(|it| (0.01..=100.0).contains(it));
    factor.ok_or_else(|| "it must be a number from 0.01 to 100".into())
}
