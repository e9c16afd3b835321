//! Builds what a *warm* start needs, in which a program is loaded once and then runs many cases.
//!
//! C, C++, Rust and Python use a *fork server*, which forks for each case. The JVM uses a *host*,
//! which runs the program again and again, and a class archive. Where these cannot be made,
//! programs start afresh for each case. The servers' protocol is described in
//! process/supervisor/warm.rs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::builder::{BuildStep, Builder};
use super::python::Imports;
use super::staged::Staged;

pub const SHIM: &str = "warm-shim.o";
/// The linker flag that goes with the shim (see `warm_shim`). It intercepts `_exit`, so that a
/// program can end and run again in the same process.
pub const SHIM_FLAG: &str = "-Wl,--wrap=_exit";
const ARCHIVE: &str = "classes.jsa";

/// The standard modules that Python's fork server may import ahead of time. Importing them early
/// has no effect that a program could notice.
const PRELOADABLE: [&str; 22] = [
    "array",
    "bisect",
    "cmath",
    "collections",
    "copy",
    "dataclasses",
    "datetime",
    "decimal",
    "enum",
    "fractions",
    "functools",
    "heapq",
    "itertools",
    "json",
    "math",
    "operator",
    "queue",
    "random",
    "re",
    "string",
    "threading",
    "typing",
];

impl Builder {
    /// An object file which, linked into a binary, lets it act as a fork server.
    pub(super) fn warm_shim(&self) -> Option<PathBuf> {
        let source = concat!(include_str!("in_place.c"), include_str!("shim.c"));
        self.c_object(source, SHIM).ok()
    }

    /// A folder with the warm host's classes, and an archive of the JDK's classes that solutions
    /// use, parsed and verified ahead of time. The JDK's own archive lacks some of them.
    pub(super) fn jvm_support(&self) -> Option<PathBuf> {
        let tools = [self.tool("javac").ok()?, self.tool("java").ok()?];
        let jvm = "-XX:+UseSerialGC -XX:-UsePerfData -Xmx256m";
        let script = format!(
            "\"$0\" -J-XX:TieredStopAtLevel=1 -d . Training.java WarmHost.java \
             && \"$1\" {jvm} -Xshare:off -XX:DumpLoadedClassList=classes -cp . Training \
             && \"$1\" {jvm} -Xshare:dump -XX:SharedClassListFile=classes \
             -XX:SharedArchiveFile={ARCHIVE}"
        );
        let mut source = Staged::single("Training.java", include_str!("Training.java").into());
        let host = include_str!("WarmHost.java");
        source.files.insert("WarmHost.java".into(), host.into());
        let shell = ["/bin/sh", "-c", &script].map(OsString::from);
        let entry = self.perform(&BuildStep {
            argv: [&shell[..], &tools.clone().map(|tool| tool.path.into())].concat(),
            tools: &tools,
            ..BuildStep::new(&source)
        });
        entry.ok()
    }
}

pub fn archive_flag(support: &Path) -> OsString {
    let mut flag = OsString::from("-XX:SharedArchiveFile=");
    flag.push(support.join(ARCHIVE));
    flag
}

/// The JVM's arguments that start the host. The program's own arguments follow them.
pub fn jvm_host(support: &Path) -> Vec<OsString> {
    let flags = [
        "--add-opens=java.base/java.io=ALL-UNNAMED",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        // Without this, exceptions would lose their messages after many runs.
        "-XX:-OmitStackTraceInFastThrow",
        "-cp",
    ];
    let host = [support.into(), "WarmHost".into()];
    flags.map(OsString::from).into_iter().chain(host).collect()
}

/// The modules that Python's fork server loads ahead for a script.
pub fn preloaded(staged: &Staged) -> Vec<String> {
    let mut modules = Imports::of(&staged.text(&staged.main)).modules;
    modules.retain(|module| PRELOADABLE.contains(&module.as_str()));
    // A module from the user's search path must not run in the server. The server itself checks
    // for files beside the script that shadow a standard module.
    if !staged.search_dirs.is_empty() {
        modules.clear();
    }
    modules
}

/// Python's arguments that start the fork server. The script's path follows them.
pub fn python_server(staged: &Staged) -> Vec<OsString> {
    let clone_call = libc::SYS_clone.to_string();
    let words = [
        "-c",
        concat!(include_str!("in_place.py"), include_str!("server.py")),
        &clone_call,
        &preloaded(staged).join(","),
    ];
    words.map(OsString::from).into()
}
