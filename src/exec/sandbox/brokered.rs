//! The system calls that seccomp hands to the supervisor's broker, and where their arguments lie.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;
use seccompiler::SeccompAction;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};

use super::syscalls::{Condition, OPENS, Rules, always, compile, lacks_password};
use super::{Isolation, Profile};
use crate::exec::outcome::STOP_SIGNALS;

/// The calls that send a signal, and the index of the signal. The first argument is the target.
pub const SIGNALS: [(c_long, u8); 5] = [
    (SYS_kill, 1),
    (SYS_tkill, 1),
    (SYS_tgkill, 2),
    (SYS_rt_sigqueueinfo, 1),
    (SYS_rt_tgsigqueueinfo, 2),
];
pub const SYSTEM_V_IPC: [c_long; 3] = [SYS_shmget, SYS_semget, SYS_msgget];
/// The calls that add a name, and the indices of the old and the new one.
pub const LINKS: &[(c_long, [u8; 2])] = &[
    (SYS_linkat, [1, 3]),
    #[cfg(target_arch = "x86_64")]
    (SYS_link, [0, 1]),
];
/// The calls that remove a name, and its index.
pub const UNLINKS: &[(c_long, u8)] = &[
    (SYS_unlinkat, 1),
    #[cfg(target_arch = "x86_64")]
    (SYS_unlink, 0),
];

/// The index that `table` has for `call`.
pub fn find<T: Copy>(table: &[(c_long, T)], call: c_long) -> Option<T> {
    table.iter().find(|row| row.0 == call).map(|row| row.1)
}

/// Only calls that few programs make, so that an ordinary run never waits for the broker.
fn rules(isolation: Isolation, profile: Profile) -> Rules {
    let mut rules = always(&SYSTEM_V_IPC);
    rules.insert(SYS_socket, vec![vec![(0, Ne, AF_UNIX as u64)]]);
    for (call, signal) in SIGNALS {
        let mut cases: Vec<Vec<Condition>> = match isolation.needs_signal_filter() {
            true => vec![Vec::new()],
            false => STOP_SIGNALS.map(|it| vec![(signal, Eq, it as u64)]).into(),
        };
        if call == SYS_kill {
            cases
                .iter_mut()
                .for_each(|case| case.push(lacks_password()));
        }
        rules.insert(
            call,
            cases.into_iter().filter(|it| !it.is_empty()).collect(),
        );
    }
    if profile == Profile::Run {
        rules.insert(
            SYS_rt_sigaction,
            vec![vec![(0, Eq, SIGCHLD as u64), (1, Ne, 0)]],
        );
        for &(call, flags) in OPENS {
            let has = |flag: c_int| vec![(flags, MaskedEq(flag as u64), flag as u64)];
            // `sem_open` and `shm_open` always give O_CREAT or O_NOFOLLOW.
            rules.insert(call, [O_CREAT, O_NOFOLLOW, O_TMPFILE].map(has).into());
        }
        rules.extend(LINKS.iter().map(|row| (row.0, Vec::new())));
        rules.extend(UNLINKS.iter().map(|row| (row.0, Vec::new())));
    }
    rules
}

/// Installs the filter on the calling process, and returns the descriptor on which its calls
/// arrive. That fails where an outer sandbox, as in some containers, has a broker of its own.
pub(super) fn install(isolation: Isolation, profile: Profile) -> io::Result<OwnedFd> {
    // The crate lacks this action, so another one stands in for it.
    let mut program = compile(rules(isolation, profile), SeccompAction::Trap)?;
    for step in &mut program {
        if (u32::from(step.code), step.k) == (BPF_RET | BPF_K, SECCOMP_RET_TRAP) {
            step.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let program = sock_fprog {
        len: program.len() as u16,
        filter: program.as_mut_ptr().cast(),
    };
    // From Linux 5.19 on, a signal need not make a guest repeat a call that the broker is making.
    for flag in [SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0] {
        let flags = flag | SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the program outlives the call, which returns a new descriptor.
        unsafe {
            if let fd @ 0.. = syscall(
                SYS_seccomp,
                SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            ) {
                return Ok(OwnedFd::from_raw_fd(fd as c_int));
            }
        }
    }
    Err(io::Error::last_os_error())
}
