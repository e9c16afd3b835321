//! Go's standard library, compiled once.
//!
//! From 1.20 on, Go ships it as source and compiles what it needs into a cache in the home folder.
//! Every build here has an empty home, and would spend many seconds on that.

use std::ffi::OsString;
use std::path::PathBuf;

use super::builder::{BuildStep, Builder};
use super::compilation::Compilation;
use super::staged::Staged;

/// The packages that solutions use. Any other is compiled by the build that needs it.
const PACKAGES: &str = "bufio bytes container/heap container/list fmt math math/big math/bits \
    math/rand os sort strconv strings";

impl Builder {
    /// A folder with [`PACKAGES`] compiled, or `None` if `job` is not in Go or that fails. Each
    /// build gets a copy as its `.cache`, since Go insists on writing to its cache.
    pub(super) fn go_cache(&self, job: &Compilation) -> Option<PathBuf> {
        let go = job.tools.first().filter(|tool| tool.path.ends_with("go"))?;
        let script = format!(r#"GOCACHE="$PWD/go-build" exec "$0" build {PACKAGES}"#);
        let shell = ["/bin/sh", "-c", &script].map(OsString::from);
        let entry = self.perform(&BuildStep {
            argv: [&shell[..], &[go.path.clone().into()]].concat(),
            env: &job.language.env,
            tools: &job.tools,
            ..BuildStep::new(&Staged::default())
        });
        entry.ok()
    }
}
