//! A built program.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::java::JVM_FLAGS;
use super::template::Values;
use crate::exec::Command;
use crate::store::Key;

/// The JVM refuses a larger stack.
const LARGEST_JVM_STACK_MIB: u64 = 1024;

#[derive(Debug)]
pub struct Runnable {
    pub name: String,
    /// A digest of the built files and of what runs them. Two programs with one key behave alike.
    pub key: Key,
    pub time_multiplier: f64,
    /// Bytes that its runtime needs for itself, granted on top of a memory limit.
    pub runtime_memory: u64,
    /// Names such as `input.txt` in its source, for a hint when it fails.
    pub data_files: Vec<String>,
    /// The files that its sources import or include, beyond its own.
    pub imported: Vec<PathBuf>,
    pub(super) recipe: Invocation,
    pub(super) commands: Mutex<Vec<(u64, Arc<Command>)>>,
}

/// How to start a program, short of knowing its memory limit.
#[derive(Debug, Default)]
pub(super) struct Invocation {
    /// Words that come before the template's, and are not searched for placeholders.
    pub prefix: Vec<OsString>,
    pub template: Vec<String>,
    pub values: Values,
    /// What `{warm}` stands for when it starts as a fork server, if it can be one.
    pub warm: Option<Vec<OsString>>,
    /// Flags for the JVM, beyond the usual ones.
    pub jvm: Vec<OsString>,
    pub env: Vec<String>,
    pub search_path: OsString,
    pub readable: Vec<PathBuf>,
}

impl Runnable {
    /// Its command under a limit of `memory` bytes, of which some runtimes must be told.
    pub fn command(&self, memory: u64) -> Arc<Command> {
        let mut known = self.commands.lock();
        if let Some((_, command)) = known.iter().find(|(limit, _)| *limit == memory) {
            return Arc::clone(command);
        }
        let command = Arc::new(self.recipe.command(memory));
        known.push((memory, Arc::clone(&command)));
        command
    }
}

impl Invocation {
    pub fn command(&self, memory: u64) -> Command {
        // No runtime starts in less; the limit itself holds all the same.
        let mib = (memory >> 20).max(8);
        let values = (self.values.clone())
            .one("memory", mib.to_string())
            // Node.js keeps its stack size in 32 bits, and a reference is given more than that.
            .one("memory-kib", (mib.min(2047) << 10).to_string())
            .one("stack", mib.min(LARGEST_JVM_STACK_MIB).to_string());
        let jvm = [values.fill(&JVM_FLAGS), self.jvm.clone()].concat();
        let values = values.list("jvm", jvm);
        let argv = |values: &Values| [self.prefix.clone(), values.fill(&self.template)].concat();
        let warm = self
            .warm
            .as_ref()
            .map(|words| argv(&values.clone().list("warm", words)));
        let mut env = values.fill(&self.env);
        env.extend([
            self.search_path.clone(),
            "LANG=C.UTF-8".into(),
            "ONLINE_JUDGE=1".into(),
        ]);
        Command::new(argv(&values), warm, env, self.readable.clone())
    }
}
