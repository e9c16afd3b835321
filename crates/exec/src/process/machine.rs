//! Decides whether a run failed through the program's own fault or through the machine's, as with a
//! full disk or a low `ulimit`.
//!
//! The machine's fault is an error of the set-up. It must never become a verdict or be cached.

use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use rustix::process::{Resource, getrlimit, setrlimit};

use super::{Budget, Captured, End, MESSAGE_LIMIT, Profile};
use crate::error::Error;
use crate::store::children;

/// The messages with which runtimes say that an allocation was refused. The kernel refuses a huge
/// one at once, so such a program never reaches its memory limit.
pub const OUT_OF_MEMORY: [&str; 7] = [
    "std::bad_alloc",
    "\nMemoryError",
    "java.lang.OutOfMemoryError",
    "memory allocation of ",
    "JavaScript heap out of memory",
    "runtime: out of memory",
    "AddressSanitizer: requested allocation size",
];
/// How loaders, runtimes and compilers say that they got no address space. In this list and those
/// below, a first letter is left out where it may be in either case.
const NO_ADDRESS_SPACE: [&str; 10] = [
    "annot allocate",
    "ould not allocate",
    "ould not reserve",
    "ailed to allocate",
    "ailed to reserve",
    "ailed to map",
    "insufficient memory",
    "memory exhausted",
    "out of memory",
    "ulimit -v",
];
/// How runtimes say that they could not start a thread.
const NO_THREAD: [&str; 4] = [
    "Resource temporarily unavailable",
    "can't start new thread",
    "unable to create native thread",
    "failed to create new OS thread",
];
const FILE_TOO_LARGE: [&str; 2] = ["File size limit exceeded", "ile too large"];
/// How the drivers of GCC and Clang say that a stage of theirs was killed.
const STAGE_KILLED: [&str; 4] = [
    "fatal error: Killed signal",
    "fatal error: Terminated signal",
    "fatal error: ld terminated with signal 9",
    "error: unable to execute command: Killed",
];
/// With fewer free bytes than this, a write may have been cut short with no error message.
const FULL_DISK: u64 = 64 << 10;
/// With this much free space the disk is not blamed, even if a program may write more.
const AMPLE_SPACE: u64 = 1 << 30;
/// The most that is written to test a quota. It is more than a usual run or build writes.
const QUOTA_PROBE: u64 = 32 << 20;
/// How programs say that the disk took no more.
pub const DISK_FULL: [&str; 2] = ["No space left on device", "Disk quota exceeded"];

/// The resource limits that can break a run, each with its flag of `ulimit` and the value from
/// which it is harmless.
const LIMITS: [(Resource, char, u64); 6] = [
    (Resource::As, 'v', u64::MAX),
    (Resource::Data, 'd', u64::MAX),
    (Resource::Fsize, 'f', u64::MAX),
    (Resource::Cpu, 't', u64::MAX),
    (Resource::Nproc, 'u', 4096),
    (Resource::Nofile, 'n', 1024),
];

/// Gives back what loading a large suite has freed. The C library would keep it, and not use it for
/// the long lists of cases and results that come next.
pub(super) fn release_freed_memory() {
    // SAFETY: the call has no precondition.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Raises each soft limit to the hard one, since runs have limits of their own. `judge` needs that
/// too: it holds large cases as open files.
pub(super) fn lift_soft_limits() {
    for (resource, ..) in LIMITS {
        let mut limit = getrlimit(resource);
        limit.current = limit.maximum;
        let _ = setrlimit(resource, limit);
    }
    // SAFETY: no handler is installed. A write past `ulimit -f` then fails, instead of killing us.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// The hard limits that `judge` inherited and that a run may hit, by their flags of `ulimit`.
pub fn inherited_limits() -> &'static [(char, u64)] {
    static LOW: LazyLock<Vec<(char, u64)>> = LazyLock::new(|| {
        let low = |(resource, flag, enough)| {
            let value = getrlimit(resource).maximum?;
            (value < enough).then_some((flag, value))
        };
        LIMITS.into_iter().filter_map(low).collect()
    });
    &LOW
}

/// The most bytes of stack that a program can be given, if the system caps it.
pub fn stack_ceiling() -> Option<u64> {
    getrlimit(Resource::Stack).maximum
}

pub(super) fn killed_from_outside() -> Error {
    let has_cpu_limit = inherited_limits().iter().any(|(flag, _)| *flag == 't');
    let help = if has_cpu_limit {
        "it may have run into this shell's `ulimit -t`"
    } else {
        "the machine may be out of memory, or a batch system may have ended the job"
    };
    Error::new("the program was killed from outside").help(help)
}

/// A finished run, with what is needed to say whether the machine broke it.
pub(super) struct Inspection<'a> {
    pub run: &'a Captured,
    pub budget: Budget,
    pub profile: Profile,
    pub folder: &'a Path,
    /// Whether anything may have been written to `folder`, the run's working folder.
    pub has_files: bool,
}

impl Inspection<'_> {
    pub fn machine_error(&self) -> Option<Error> {
        let mut limits = inherited_limits().iter();
        let error = if let Some((flag, _)) = limits.find(|(flag, value)| self.hit(*flag, *value)) {
            let message = format!("the program ran into this shell's `ulimit -{flag}`");
            Error::new(message).help(format!("use a shell in which `ulimit -H{flag}` is higher"))
        } else if self.filled_the_disk() {
            let folder = self.folder.parent().unwrap_or(self.folder).display();
            Error::new(format!("the disk that holds {folder} is full"))
                .help("free some space, or set TMPDIR to a folder on another disk")
        } else if self.lost_a_stage() {
            killed_from_outside()
        } else if self.overflowed_a_capped_stack() {
            Error::new("the program seems to have run into this shell's `ulimit -s`")
                .help("use a shell in which `ulimit -Hs` is unlimited")
        } else {
            return None;
        };
        Some(error.detail(self.run.stderr_tail()))
    }

    /// Whether the run seems to have run into the inherited `ulimit` with this flag and value.
    fn hit(&self, flag: char, limit: u64) -> bool {
        let outcome = self.run.outcome;
        match flag {
            'v' | 'd' => {
                // An unchecked `malloc` fails without a word. The limit is blamed for that only if
                // it leaves no room for both the heap and the stack that the run may have.
                let signs = [&OUT_OF_MEMORY[..], &NO_ADDRESS_SPACE, &NO_THREAD].concat();
                (self.segfaulted() && limit < 2 * self.budget.memory) || self.failed_saying(&signs)
            }
            'f' if limit <= self.budget.file_bytes(self.profile) => {
                let mut files = children(self.folder).filter_map(|file| file.metadata().ok());
                outcome.end == End::Signaled(libc::SIGXFSZ)
                    || self.run.stdout.len().max(self.run.stderr.len()) >= limit
                    || files.any(|file| file.len() == limit)
                    || self.failed_saying(&FILE_TOO_LARGE)
            }
            // The kernel's own count, by which it kills, is coarser than the one reported.
            't' => outcome.seems_killed() && outcome.cpu.as_secs_f64().round() >= limit as f64,
            'u' => self.failed_saying(&NO_THREAD),
            'n' => self.failed_saying(&["oo many open files"]),
            _ => false,
        }
    }

    /// Whether it seems to have crashed at the system's stack limit, while within its memory limit.
    fn overflowed_a_capped_stack(&self) -> bool {
        self.segfaulted() && stack_ceiling().is_some_and(|limit| self.run.outcome.memory >= limit)
    }

    fn segfaulted(&self) -> bool {
        self.run.outcome.breach.is_none() && self.run.outcome.end == End::Signaled(libc::SIGSEGV)
    }

    /// Whether the disk is full. A program's message alone is not believed, or it could turn its
    /// own failure into an error.
    fn filled_the_disk(&self) -> bool {
        let complained = self.failed_saying(&DISK_FULL);
        if !complained && !self.has_files {
            return false;
        }
        // It may have removed what it wrote, so the question is whether there was room for it.
        let needed = if complained {
            self.budget.file_bytes(self.profile).min(AMPLE_SPACE)
        } else {
            FULL_DISK
        };
        // File systems without a fixed size or number of inodes report totals of 0.
        let is_full = rustix::fs::statvfs(self.folder).is_ok_and(|disk| {
            disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < needed.max(FULL_DISK)
                || disk.f_files > 0 && disk.f_favail == 0
        });
        is_full || complained && is_over_quota(self.folder, needed.min(QUOTA_PROBE))
    }

    /// Whether a compiler's driver ends by saying that one of its stages was killed. A source can
    /// put the same words into a diagnostic, but that begins with a position or is indented.
    fn lost_a_stage(&self) -> bool {
        let is_report = |line: &str| {
            line.split_once(": ").is_some_and(|(driver, message)| {
                !driver.contains([' ', ':'])
                    && STAGE_KILLED.iter().any(|it| message.starts_with(it))
            })
        };
        self.profile == Profile::Build
            && self.failed_saying(&STAGE_KILLED)
            && self.run.stderr_tail().lines().any(is_report)
    }

    /// Whether it failed without exceeding its budget, and with one of `signs` near the end of its
    /// stderr or stdout. The JVM reports on stdout.
    fn failed_saying(&self, signs: &[&str]) -> bool {
        let has_sign = |tail: String| signs.iter().any(|sign| tail.contains(sign));
        !self.run.outcome.succeeded()
            && self.run.outcome.breach.is_none()
            && (has_sign(self.run.stderr_tail())
                || has_sign(self.run.stdout.tail_text(MESSAGE_LIMIT)))
    }
}

/// Tries to write `bytes` bytes, since a disk quota does not show in the free space.
fn is_over_quota(folder: &Path, bytes: u64) -> bool {
    let written = tempfile::tempfile_in(folder).and_then(|mut file| {
        io::copy(&mut io::repeat(1).take(bytes), &mut file)?;
        // A network file system reports the failure only now.
        file.sync_data()
    });
    written.is_err_and(|error| {
        [io::ErrorKind::QuotaExceeded, io::ErrorKind::StorageFull].contains(&error.kind())
    })
}
