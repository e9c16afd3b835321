//! Uses Landlock to limit which files a guest (a sandboxed program) may touch.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
    path_beneath_rules,
};
use libc::SYS_landlock_create_ruleset;

use super::{ABI_WITH_SIGNALS, Profile};
use crate::store::children;

/// What every guest may read. Most of /etc is left out, since a guest that runs as root could read
/// the secrets there even without capabilities.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/gnu/store",
    "/proc",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
    "/dev/random",
    "/dev/urandom",
    "/etc/ssl/openssl.cnf",
    "/var/lib/ghc",
];
/// Entries of /etc whose names begin so are readable too: the loader and toolchains need them.
const SYSTEM_SETTINGS: &[&str] = &[
    "ld.so.",
    "ld-musl",
    "localtime",
    "locale",
    "java",
    "python",
    "pypy",
    "fpc",
    "mono",
    "php",
    "perl",
    "clang",
    "crypto-policies",
];
/// The devices that every guest may write to.
const SINKS: &[&str] = &["/dev/null", "/dev/zero", "/dev/full"];

/// The system's files and `toolchains`, less all that lies in a `hidden` folder.
pub fn readable_paths(toolchains: &[PathBuf], hidden: &[PathBuf]) -> Vec<PathBuf> {
    let etc = children(Path::new("/etc")).map(|entry| entry.path());
    let settings = etc.filter(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        SYSTEM_SETTINGS.iter().any(|start| name.starts_with(start))
    });
    let system = SYSTEM.iter().map(PathBuf::from).chain(settings);
    let wanted = system.chain(toolchains.iter().cloned());
    let mut hidden: Vec<PathBuf> = hidden.iter().flat_map(|path| path.canonicalize()).collect();
    // Containers often keep a whole project in these. If the problem is there, hide all of it.
    for sources in ["/usr/src", "/usr/local/src"] {
        if hidden.iter().any(|folder| folder.starts_with(sources)) {
            hidden.push(sources.into());
        }
    }
    let mut allowed = Vec::new();
    for path in wanted.flat_map(|path| path.canonicalize()) {
        allow_around(path, &hidden, &mut allowed);
    }
    // Every rule is copied at every spawn, so drop those that another one covers.
    allowed.sort();
    allowed.dedup_by(|inner, outer| inner.starts_with(outer));
    allowed
}

/// Allows all of `path` but the `hidden` folders. Landlock cannot exclude part of a folder, so an
/// ancestor of a hidden one is allowed entry by entry.
fn allow_around(path: PathBuf, hidden: &[PathBuf], allowed: &mut Vec<PathBuf>) {
    if !hidden.iter().any(|secret| secret.starts_with(&path)) {
        allowed.push(path);
    } else if !hidden.contains(&path) {
        for entry in children(&path).filter(|entry| !entry.path().is_symlink()) {
            allow_around(entry.path(), hidden, allowed);
        }
    }
}

/// The version of Landlock that the kernel has, or 0.
pub fn kernel_abi() -> u8 {
    const ASK_VERSION: libc::c_long = 1;
    // SAFETY: with this flag the call takes no ruleset, and only returns a number.
    let abi = unsafe { libc::syscall(SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    abi.clamp(0, u8::MAX.into()) as u8
}

/// Rules that let a guest read `readable` and work in `folder`; `None` without Landlock.
pub fn ruleset(
    abi: u8,
    profile: Profile,
    readable: &[OsString],
    folder: &Path,
) -> Result<Option<OwnedFd>, RulesetError> {
    if abi == 0 {
        return Ok(None);
    }
    // The rights that later Landlock versions control have not been tried with the toolchains.
    let level = ABI::from(i32::from(abi.min(ABI_WITH_SIGNALS)));
    let mut in_folder = AccessFs::from_all(level) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    if profile == Profile::Run {
        // `judge` reads files from the folder, so a symbolic link could lead it elsewhere.
        in_folder &= !AccessFs::MakeSym;
    }
    let mut rules = Ruleset::default().handle_access(AccessFs::from_all(level))?;
    if abi >= ABI_WITH_SIGNALS {
        rules = rules.scope(Scope::from_all(level))?;
    }
    let rules = rules
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(level)))?
        .add_rules(path_beneath_rules(SINKS, AccessFs::from_file(level)))?
        .add_rules(path_beneath_rules([folder], in_folder))?;
    Ok(rules.into())
}

/// Confines the calling process by a [`ruleset`]. The `landlock` crate's own call would consume the
/// ruleset, which is needed again for the next guest.
pub fn restrict_files(ruleset: BorrowedFd) -> io::Result<()> {
    // SAFETY: the call takes a descriptor and flags, and touches no memory.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_inside_a_toolchain_is_carved_out() {
        let temp = tempfile::tempdir().unwrap();
        let prefix = temp.path().canonicalize().unwrap();
        for folder in ["bin", "src/problem/cases", "src/other"] {
            std::fs::create_dir_all(prefix.join(folder)).unwrap();
        }
        std::os::unix::fs::symlink("src", prefix.join("shortcut")).unwrap();
        let hidden = [prefix.join("src/problem")];
        let mut allowed = readable_paths(std::slice::from_ref(&prefix), &hidden);
        allowed.retain(|path| path.starts_with(&prefix));
        assert_eq!(allowed, [prefix.join("bin"), prefix.join("src/other")]);
    }
}
