//! A built program, and how its command line is made for a given memory limit.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::java::JVM_FLAGS;
use super::memo::Memo;
use super::reach::Withheld;
use super::template::Values;
use crate::data::Data;
use crate::process::Command;
use crate::store::Key;

/// The JVM refuses a larger stack.
const LARGEST_JVM_STACK_MIB: u64 = 1024;
/// Node.js keeps its stack size in 32 bits.
const LARGEST_NODE_STACK_MIB: u64 = 2047;
/// No runtime starts with a smaller heap. The limit itself is enforced all the same.
const SMALLEST_HEAP_MIB: u64 = 8;

/// A built program, ready to be started.
#[derive(Debug)]
pub struct Runnable {
    pub name: String,
    /// A digest of the built files and of what runs them. Two programs with one key behave alike.
    pub key: Key,
    pub time_multiplier: f64,
    /// Bytes that its runtime needs for itself, granted on top of a memory limit.
    pub runtime_memory: u64,
    /// File names such as `input.txt` that its source mentions, for a hint when it fails.
    pub data_files: Vec<String>,
    /// The files that its sources name but were not allowed to import, for a hint when it fails.
    pub withheld: Vec<Withheld>,
    /// Where its built files are.
    pub folder: PathBuf,
    /// What lies in its working folder when it runs.
    pub working_files: Vec<(PathBuf, Data)>,
    /// Whether its language compiles it to machine code.
    pub is_native: bool,
    /// Whether it can be loaded for warm runs with none of its own code running, and in little memory.
    pub loads_without_running: bool,
    /// Whether a warm run finds modules loaded that a cold one would load itself, or not at all.
    pub preloads_modules: bool,
    /// Whether it is in C or C++, and was built without the sanitizers.
    pub can_be_sanitized: bool,
    /// Its source files, as its compiler was given them.
    pub sources: Vec<PathBuf>,
    /// Which of its language's standards it compiled under, where 0 is the usual one.
    pub standard: usize,
    pub(super) invocation: Invocation,
    /// The command for each memory limit that has been asked for.
    pub(super) commands: Memo<u64, Arc<Command>>,
}

/// How to start a program, whatever its memory limit. `template` is its command line, and `values`
/// fills placeholders such as `{binary}` there and in `env`.
#[derive(Debug, Clone, Default)]
pub(super) struct Invocation {
    /// Words that come before the template's, and are not searched for placeholders.
    pub prefix: Vec<OsString>,
    pub template: Vec<String>,
    pub values: Values,
    /// What `{warm}` stands for if it can start as a server that forks a copy for each run.
    pub warm: Option<Vec<OsString>>,
    /// Flags for the JVM, beyond the usual ones.
    pub jvm: Vec<OsString>,
    pub env: Vec<String>,
    /// More of the environment, which is not searched for placeholders.
    pub variables: Vec<OsString>,
    pub readable: Vec<PathBuf>,
}

impl Runnable {
    /// Its command under a limit of `memory` bytes, which some runtimes take as a flag.
    pub fn command(&self, memory: u64) -> Arc<Command> {
        (self.commands).get(memory, || Arc::new(self.invocation.command(memory)))
    }

    /// The same build, started with one more variable in its environment.
    pub fn with_variable(&self, name: &str, value: &str) -> Self {
        let variable = format!("{name}={value}");
        let mut invocation = self.invocation.clone();
        invocation.variables.push(variable.clone().into());
        Runnable {
            name: self.name.clone(),
            key: self.key.with(variable),
            data_files: self.data_files.clone(),
            withheld: self.withheld.clone(),
            folder: self.folder.clone(),
            working_files: self.working_files.clone(),
            sources: self.sources.clone(),
            invocation,
            commands: Memo::default(),
            ..*self
        }
    }
}

impl Invocation {
    pub fn command(&self, memory: u64) -> Command {
        let mib = (memory >> 20).max(SMALLEST_HEAP_MIB);
        let kib = mib.min(LARGEST_NODE_STACK_MIB) << 10;
        let values = (self.values.clone())
            .one("memory", mib.to_string())
            .one("memory-kib", kib.to_string())
            .one("stack", mib.min(LARGEST_JVM_STACK_MIB).to_string());
        let jvm = [values.fill(&JVM_FLAGS), self.jvm.clone()].concat();
        let values = values.list("jvm", jvm);
        let argv = |values: &Values| [self.prefix.clone(), values.fill(&self.template)].concat();
        let warm = (self.warm.as_ref()).map(|words| argv(&values.clone().list("warm", words)));
        let mut env = values.fill(&self.env);
        env.extend_from_slice(&self.variables);
        // A program cannot read /etc/passwd, where it would otherwise look its user's name up.
        env.extend(["LANG=C.UTF-8", "ONLINE_JUDGE=1", "USER=judge"].map(OsString::from));
        Command::new(argv(&values), warm, env, self.readable.clone())
    }
}
