//! The seccomp filter that hands some system calls of a guest (a sandboxed program) to the broker.
//! The broker is the part of the guest's supervisor process that allows, refuses or performs them.
//!
//! The tables give the index of each argument that matters. The filter here and the broker both
//! read them, so the two agree on which calls are brokered.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;
use seccompiler::SeccompAction;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};

use super::filter::{Condition, Rules, all_of, always, compile, lacks_password};
use super::{Isolation, Profile};
use crate::process::outcome::STOP_SIGNALS;

/// The calls that send a signal, and the index of the signal. The first argument is the target.
pub const SIGNALS: [(c_long, u8); 5] = [
    (SYS_kill, 1),
    (SYS_tkill, 1),
    (SYS_tgkill, 2),
    (SYS_rt_sigqueueinfo, 1),
    (SYS_rt_tgsigqueueinfo, 2),
];
pub const SYSTEM_V_IPC: [c_long; 3] = [SYS_shmget, SYS_semget, SYS_msgget];
/// The calls that open a file, and the index of their flags.
pub const OPENS: &[(c_long, u8)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];
/// The calls that make a hard link, and the indices of the old path and the new one.
pub const LINKS: &[(c_long, [u8; 2])] = &[
    (SYS_linkat, [1, 3]),
    #[cfg(target_arch = "x86_64")]
    (SYS_link, [0, 1]),
];
/// The calls that remove a file, and the index of its path.
pub const UNLINKS: &[(c_long, u8)] = &[
    (SYS_unlinkat, 1),
    #[cfg(target_arch = "x86_64")]
    (SYS_unlink, 0),
];

/// The calls that set a priority, and the index of their target.
pub const PRIORITIES: [(c_long, u8); 4] = [
    (SYS_sched_setscheduler, 0),
    (SYS_sched_setparam, 0),
    (SYS_sched_setattr, 0),
    (SYS_setpriority, 1),
];
/// The calls that give a socket an address or a peer.
pub const SOCKET_ADDRESSING: [c_long; 3] = [SYS_bind, SYS_listen, SYS_connect];
/// The calls that change the limits or the cores of the process that their first argument names.
pub const LIMITS: [c_long; 2] = [SYS_prlimit64, SYS_sched_setaffinity];
/// The calls that change a file's mode, times or owner.
pub const ATTRIBUTES: &[(c_long, AttributeChange)] = &[
    (SYS_fchmod, change(Some(0), None, Attribute::Mode(1))),
    (SYS_fchmodat, change(Some(0), Some(1), Attribute::Mode(2))),
    (SYS_FCHMODAT2, change(Some(0), Some(1), Attribute::Mode(2))),
    (SYS_utimensat, change(Some(0), Some(1), Attribute::Times(2))),
    (SYS_fchown, change(Some(0), None, Attribute::Ignored)),
    (SYS_fchownat, change(Some(0), Some(1), Attribute::Ignored)),
    #[cfg(target_arch = "x86_64")]
    (SYS_chmod, change(None, Some(0), Attribute::Mode(1))),
    #[cfg(target_arch = "x86_64")]
    (SYS_chown, change(None, Some(0), Attribute::Ignored)),
    #[cfg(target_arch = "x86_64")]
    (SYS_lchown, change(None, Some(0), Attribute::Ignored)),
    #[cfg(target_arch = "x86_64")]
    (SYS_utime, change(None, Some(0), Attribute::Ignored)),
    #[cfg(target_arch = "x86_64")]
    (SYS_utimes, change(None, Some(0), Attribute::Ignored)),
    #[cfg(target_arch = "x86_64")]
    (SYS_futimesat, change(Some(0), Some(1), Attribute::Ignored)),
];

// These are the same on all architectures, and are missing from the `libc` crate's lists.
const SYS_FCHMODAT2: c_long = 452;
const F_SETSIG: u64 = 10;

/// The indices of the arguments of a call that changes a file's attribute.
#[derive(Clone, Copy)]
pub struct AttributeChange {
    /// The file, or the folder that a relative path starts from.
    pub descriptor: Option<u8>,
    pub path: Option<u8>,
    pub attribute: Attribute,
}

/// What a call changes, with the index of the new value.
#[derive(Clone, Copy)]
pub enum Attribute {
    Mode(u8),
    Times(u8),
    /// The owner, or the times by an obsolete call. The broker only pretends to change these.
    Ignored,
}

const fn change(descriptor: Option<u8>, path: Option<u8>, attribute: Attribute) -> AttributeChange {
    AttributeChange {
        descriptor,
        path,
        attribute,
    }
}

/// What `table` says about `call`, if it lists it.
pub fn find<T: Copy>(table: &[(c_long, T)], call: c_long) -> Option<T> {
    table.iter().find(|row| row.0 == call).map(|row| row.1)
}

/// The calls to hand to the broker. Each costs a round trip to another process, so they are only
/// those that few programs make.
fn rules(isolation: Isolation, profile: Profile) -> Rules {
    let mut rules = always(&SYSTEM_V_IPC);
    rules.insert(SYS_socket, vec![vec![(0, Ne, AF_UNIX as u64)]]);
    for (call, signal) in SIGNALS {
        // Where Landlock confines signals, the broker needs to see only those that end a run.
        let mut cases: Vec<Vec<Condition>> = if isolation.needs_signal_filter() {
            vec![Vec::new()]
        } else {
            STOP_SIGNALS
                .map(|stop| vec![(signal, Eq, stop as u64)])
                .into()
        };
        // The supervisor is under this filter too. Its own `kill` passes by a secret argument.
        if call == SYS_kill {
            for case in &mut cases {
                case.push(lacks_password());
            }
        }
        // In `Rules`, "always" is written as no cases, and not as one case with no conditions.
        cases.retain(|case| !case.is_empty());
        rules.insert(call, cases);
    }
    if profile == Profile::Run {
        // The CPU time of children would go uncounted if SIGCHLD were ignored unnoticed.
        let sets_sigchld_action = vec![(0, Eq, SIGCHLD as u64), (1, Ne, 0)];
        rules.insert(SYS_rt_sigaction, vec![sets_sigchld_action]);
        for &(call, flags) in OPENS {
            let has = |flag: c_int| vec![(flags, MaskedEq(flag as u64), flag as u64)];
            // `sem_open` and `shm_open` always give O_CREAT or O_NOFOLLOW. With O_WRONLY or
            // O_TRUNC, the file may be /dev/stdout.
            let flags = [O_CREAT, O_NOFOLLOW, O_TMPFILE, O_WRONLY, O_TRUNC];
            rules.insert(call, flags.map(has).into());
        }
        rules.extend(all_of(LINKS));
        rules.extend(all_of(UNLINKS));
        rules.extend(all_of(ATTRIBUTES));
        rules.extend(always(&SOCKET_ADDRESSING));
    }
    rules.extend(all_of(&PRIORITIES));
    // A first argument of 0 means the caller itself, which needs no check.
    rules.extend(LIMITS.map(|call| (call, vec![vec![(0, Ne, 0)]])));
    for (call, cases) in indirect_signals() {
        rules.entry(call).or_default().extend(cases);
    }
    rules
}

/// The ways other than [`SIGNALS`] in which a run can end itself by one of [`STOP_SIGNALS`]. If the
/// broker did not see them, such a run would pass for one that was killed from outside.
fn indirect_signals() -> Rules {
    let is_cpu_limit = |index| vec![vec![(index, Eq, RLIMIT_CPU as u64)]];
    // A child sends this signal to its parent when it ends.
    let exit_signal = |signal| vec![(0, MaskedEq(CSIGNAL as u64), signal as u64)];
    Rules::from([
        (SYS_timer_create, Vec::new()),
        (SYS_pidfd_send_signal, Vec::new()),
        (SYS_fcntl, vec![vec![(1, Eq, F_SETSIG)]]),
        (SYS_setrlimit, is_cpu_limit(0)),
        (SYS_prlimit64, is_cpu_limit(1)),
        (SYS_clone, STOP_SIGNALS.map(exit_signal).into()),
    ])
}

/// Whether a supervisor can have a broker. The kernel allows one listener among all the filters of
/// a process, and WSL 2 with mirrored networking and some containers have taken it.
pub(super) fn is_possible() -> bool {
    // SAFETY: the call touches no memory.
    if unsafe { prctl(PR_GET_SECCOMP) } == 0 {
        return true;
    }
    // A filter binds only the thread that installs it.
    let attempt = std::thread::spawn(|| {
        rustix::thread::set_no_new_privs(true)?;
        install_listener(always(&SYSTEM_V_IPC))
    });
    matches!(attempt.join(), Ok(Ok(_)))
}

/// Installs the filter on the calling process, and returns the descriptor on which its calls
/// arrive.
pub(super) fn install(isolation: Isolation, profile: Profile) -> io::Result<OwnedFd> {
    install_listener(rules(isolation, profile))
}

fn install_listener(rules: Rules) -> io::Result<OwnedFd> {
    // seccompiler has no action for user notification, so compile with `Trap` and replace that.
    let mut program = compile(rules, SeccompAction::Trap)?;
    for step in &mut program {
        if (u32::from(step.code), step.k) == (BPF_RET | BPF_K, SECCOMP_RET_TRAP) {
            step.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let program = sock_fprog {
        len: program.len() as u16,
        filter: program.as_mut_ptr().cast(),
    };
    // The first flag keeps a signal from making a guest repeat a call that the broker is
    // performing. Kernels before 5.19 refuse it, so the second try goes without.
    for flag in [SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0] {
        let flags = flag | SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the program outlives the call, which returns a new descriptor.
        unsafe {
            let fd = syscall(
                SYS_seccomp,
                SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            );
            if fd >= 0 {
                return Ok(OwnedFd::from_raw_fd(fd as c_int));
            }
        }
    }
    Err(io::Error::last_os_error())
}
