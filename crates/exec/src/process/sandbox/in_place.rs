//! The system calls that a program may make while it runs [in place](crate::process::in_place).
//!
//! They are those whose effects do not outlast a case, or that the program's server undoes. Any
//! other call ends the process. These filters guard the results of a search, and not the machine:
//! the program is under all the usual isolation too.

use std::io;

use libc::*;
use seccompiler::SeccompCmpOp::{Eq, Ge, Le, MaskedEq};
use seccompiler::{BpfProgram, SeccompAction};

use super::filter::{Rules, always, compile_both};

/// The descriptor on which the program gets its cases. The servers have this number too.
const CASES: u64 = 63;

#[rustfmt::skip]
const HARMLESS: &[c_long] = &[
    // Streams. The sandbox allows only the `ioctl` commands of terminals.
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_fstat, SYS_newfstatat, SYS_statx,
    SYS_ioctl, SYS_ppoll, SYS_close, SYS_close_range,
    #[cfg(target_arch = "x86_64")]
    SYS_poll,
    // Memory. A mapping that a case leaves behind is out of the next one's reach.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_futex,
    // Questions.
    SYS_clock_gettime, SYS_gettimeofday, SYS_getrusage, SYS_times, SYS_getrandom, SYS_getpid,
    SYS_gettid, SYS_sched_getaffinity, SYS_sysinfo,
    // Rust's runtime sets handlers. No signal can be sent, so only a crash would call one.
    SYS_rt_sigaction, SYS_sigaltstack,
    SYS_exit_group,
];

/// The filters as the kernel takes them, in the order in which they must be installed.
pub fn filters() -> io::Result<[Vec<u8>; 2]> {
    // Closing a stream succeeds and does nothing, since the next case needs it.
    let is_kept = vec![vec![(0, Le, 2)], vec![(0, Eq, CASES)]];
    let ignored = Rules::from([(SYS_close, is_kept)]);

    let mut allowed = always(HARMLESS);
    let changes_files = (O_ACCMODE | O_CREAT | O_TRUNC) as u64;
    allowed.insert(SYS_openat, vec![vec![(2, MaskedEq(changes_files), 0)]]);
    // The offset of an output tells its length, so a program may only ask for it.
    let asks = vec![(1, Eq, 0), (2, Eq, SEEK_CUR as u64)];
    allowed.insert(SYS_lseek, vec![vec![(0, Eq, 0)], vec![(0, Ge, 3)], asks]);
    // Python copies a descriptor to print a traceback. The server closes the copies.
    let commands = [F_GETFD, F_SETFD, F_GETFL, F_DUPFD, F_DUPFD_CLOEXEC];
    allowed.insert(
        SYS_fcntl,
        commands.map(|it| vec![(1, Eq, it as u64)]).into(),
    );
    // A limit may be read. That of the stack may be set too, since many programs raise it first.
    let sets_stack = vec![(1, Eq, RLIMIT_STACK as u64)];
    allowed.insert(SYS_prlimit64, vec![vec![(2, Eq, 0)], sets_stack]);

    Ok([
        as_bytes(compile_both(
            ignored,
            SeccompAction::Errno(0),
            SeccompAction::Allow,
        )?),
        as_bytes(compile_both(
            allowed,
            SeccompAction::Allow,
            SeccompAction::Trap,
        )?),
    ])
}

fn as_bytes(program: BpfProgram) -> Vec<u8> {
    let mut bytes = Vec::new();
    for step in program {
        bytes.extend(step.code.to_ne_bytes());
        bytes.extend([step.jt, step.jf]);
        bytes.extend(step.k.to_ne_bytes());
    }
    bytes
}
