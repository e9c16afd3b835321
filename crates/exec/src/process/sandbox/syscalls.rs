//! The system calls that *guests*, the sandboxed programs, may not make. Seccomp denies what
//! Landlock, the file sandbox, does not cover. Where the kernel allows it, some calls are passed to
//! the *broker*, a process of ours that decides each one. Without a broker, those need rules here.
//!
//! A rule is a list of alternatives, each a list of conditions `(argument's index, comparison,
//! value)`. An empty rule catches every use. `lacks_password` exempts the supervisor's own calls.
//!
//! Compiling a filter costs the kernel about as much as a whole spawn. So the *supervisor*, which
//! starts the guests, installs the filters on itself, once, and its guests inherit them.

use std::io;
use std::os::fd::OwnedFd;

use libc::*;
use seccompiler::SeccompCmpOp::{Eq, Ge, Lt, MaskedEq, Ne};
use seccompiler::{SeccompAction, sock_filter};

use super::brokered::{self, OPENS};
use super::filter::{Rules, all_of, always, architecture, compile, lacks_password};
use super::{Isolation, Profile};

// These have one number on all architectures, and are newer than the `libc` crate's lists.
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;
const SYS_FILE_SETATTR: c_long = 469;
const F_SETOWN_EX: u64 = 15;

/// The `ioctl` commands that are allowed: those for terminals, which include general ones such as
/// `FIONREAD`. A file system's commands could reserve unmeasured disk space, or change a file's
/// attributes.
const TERMINAL_COMMANDS: std::ops::Range<u64> = 0x5400..0x5500;

#[rustfmt::skip]
const DENIED: &[c_long] = &[
    // Getting out of reach of the supervisor.
    SYS_setsid, SYS_unshare, SYS_setns,
    // Other processes.
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise, SYS_pidfd_getfd,
    SYS_kcmp, SYS_ioprio_set, SYS_migrate_pages, SYS_move_pages,
    // State that outlives a run, or passes between runs.
    SYS_shmat, SYS_shmctl, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    SYS_add_key, SYS_request_key, SYS_keyctl,
    // Wide parts of the kernel that no solution needs.
    SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog, SYS_fanotify_init,
    SYS_inotify_add_watch, SYS_open_by_handle_at,
];

/// Calls that fail with `ENOSYS`, on which libraries fall back to older ones. Most keep their
/// arguments in memory, where a filter cannot look. `memfd_secret` takes memory that is not
/// measured.
#[rustfmt::skip]
const ABSENT: &[c_long] = &[
    SYS_clone3, SYS_openat2, SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register,
    SYS_memfd_secret,
];

/// Calls that fail with `EOPNOTSUPP`, which programs that copy files are ready for. Landlock does
/// not cover extended attributes, and `fallocate` can reserve space without changing a file's size.
#[rustfmt::skip]
const UNSUPPORTED: &[c_long] = &[
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr,
    SYS_fremovexattr, SYS_SETXATTRAT, SYS_REMOVEXATTRAT, SYS_FILE_SETATTR, SYS_fallocate,
];

/// Whether seccomp filters can be installed on this machine.
pub fn available() -> bool {
    // SAFETY: a null filter is only probed; a kernel with seccomp answers EFAULT.
    unsafe { prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER as c_ulong, 0usize) };
    io::Error::last_os_error().raw_os_error() == Some(EFAULT) && architecture().is_ok()
}

/// Installs all filters on this process. Returns the descriptor that the broker listens on, if any.
pub fn install_filters(isolation: Isolation, profile: Profile) -> io::Result<Option<OwnedFd>> {
    let listener = (isolation.broker)
        .then(|| brokered::install(isolation, profile))
        .transpose()?;
    let mut denied = always(DENIED);
    denied.extend(conditional_denials(isolation));
    // These report success and do nothing.
    let mut ignored = all_of(brokered::ATTRIBUTES);
    if !isolation.broker {
        denied.extend(always(&brokered::SYSTEM_V_IPC));
        denied.extend(always(&brokered::SOCKET_ADDRESSING));
        denied.insert(SYS_socket, Vec::new());
        // Without a broker, a guest may change only its own limits, which it names by the id 0.
        denied.extend(brokered::LIMITS.map(|call| (call, vec![vec![(0, Ne, 0)]])));
        ignored.extend(all_of(&brokered::PRIORITIES));
        install(ignored, 0)?;
    } else if profile == Profile::Build {
        // The broker's checks rely on a folder without symbolic links, which a build may make.
        // `judge` itself sets the modes of what a build leaves.
        denied.extend(always(&brokered::SOCKET_ADDRESSING));
        install(ignored, 0)?;
    }
    install(denied, EPERM)?;
    let mut absent = always(ABSENT);
    absent.insert(SYS_memfd_create, vec![vec![lacks_password()]]);
    install(absent, ENOSYS)?;
    let other_commands = vec![
        vec![(1, Lt, TERMINAL_COMMANDS.start)],
        vec![(1, Ge, TERMINAL_COMMANDS.end)],
    ];
    install(Rules::from([(SYS_ioctl, other_commands)]), ENOTTY)?;
    // Of two filters that refuse a call, the later one gives the error.
    let mut unsupported = always(UNSUPPORTED);
    unsupported.insert(SYS_ioctl, vec![vec![(1, Eq, FICLONE as _)]]);
    install(unsupported, EOPNOTSUPP)?;
    deny_x32_calls()?;
    Ok(listener)
}

/// The calls that are denied only with certain arguments, or only on older kernels.
fn conditional_denials(isolation: Isolation) -> Rules {
    let has_flag = |index, flag: u64| vec![vec![(index, MaskedEq(flag), flag)]];
    // Of Unix sockets, only streams are allowed. Every other type has one of these bits.
    let is_no_stream =
        [0b10, 0b100].map(|bit| vec![(0, Eq, AF_UNIX as u64), (1, MaskedEq(bit), bit)]);
    // Runtimes talk to their children through connected pairs. A datagram pair could also send to
    // a named socket outside.
    let is_unsafe_pair = vec![
        vec![(0, Ne, AF_UNIX as u64)],
        vec![(1, MaskedEq(0b10), SOCK_DGRAM as u64)],
    ];
    let mut rules = Rules::from([
        (SYS_setpgid, vec![vec![lacks_password()]]),
        (SYS_clone, has_flag(0, CLONE_NEWUSER as _)),
        // A broker of the guest's own would be asked before ours.
        (SYS_seccomp, has_flag(1, SECCOMP_FILTER_FLAG_NEW_LISTENER)),
        (SYS_socketpair, is_unsafe_pair),
        (SYS_socket, is_no_stream.into()),
    ]);
    if isolation.needs_signal_filter() {
        rules.insert(SYS_pidfd_send_signal, Vec::new());
        // The kernel sends SIGIO to a descriptor's owner, which could be set to any process.
        let sets_owner = [F_SETOWN as u64, F_SETOWN_EX].map(|command| vec![(1, Eq, command)]);
        rules.insert(SYS_fcntl, sets_owner.into());
    }
    if (1..3).contains(&isolation.landlock_abi) {
        // Before Linux 6.2, Landlock lets a file be truncated by name, or by opening it to read.
        rules.insert(SYS_truncate, Vec::new());
        for &(call, flags) in OPENS {
            let mask = MaskedEq((O_ACCMODE | O_TRUNC) as u64);
            let truncates = |access: c_int| vec![(flags, mask.clone(), (access | O_TRUNC) as u64)];
            rules.insert(call, vec![truncates(O_RDONLY), truncates(O_ACCMODE)]);
        }
    }
    rules
}

/// Lets the calling process, the leader of its group, signal only itself and that group. It is for
/// kernels on which neither Landlock nor the broker can check signals.
pub fn install_signal_filter(me: pid_t) -> io::Result<()> {
    let is_not = |pid: pid_t| (0, Ne, u64::from(pid as u32));
    let mut rules = Rules::from(brokered::SIGNALS.map(|(call, _)| (call, vec![vec![is_not(me)]])));
    rules.insert(SYS_kill, vec![vec![is_not(me), is_not(-me), is_not(0)]]);
    install(rules, EPERM)
}

/// x86-64 offers every call again under a second number, which the rules above would miss.
fn deny_x32_calls() -> io::Result<()> {
    const X32_BIT: u32 = 0x4000_0000;
    let step = |code: u32, k, jf| sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    // Load the call's number. Fail with `ENOSYS` if it is at least `X32_BIT`, and else allow it.
    let program = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, X32_BIT, 1),
        step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0),
        step(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0),
    ];
    seccompiler::apply_filter(&program).map_err(io::Error::other)
}

/// Makes the calls that `rules` catch fail with `errno`, or do nothing and succeed if that is 0.
fn install(rules: Rules, errno: c_int) -> io::Result<()> {
    let program = compile(rules, SeccompAction::Errno(errno as u32))?;
    seccompiler::apply_filter(&program).map_err(io::Error::other)
}
