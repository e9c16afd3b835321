//! Starts a *guest*, a program to run in the sandbox: `vfork`, confine the child, `execve`. This
//! runs in the *supervisor*, the helper process that watches guests. A *warm* start launches the
//! program as a *server*, which stays loaded to run many cases, usually by forking a copy for each.

use std::convert::Infallible;
use std::ffi::{CString, OsStr, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::{children, elf, signals};
use crate::process::cores::Affinity;
use crate::process::launch::Definition;
use crate::process::procfs::Pid;
use crate::process::wire::{Job, Setup};
use crate::process::{Start, sandbox};

/// The bytes of stack that a child has until it calls `execve`.
const CHILD_STACK: usize = 256 << 10;
/// How many files a guest may have open.
const OPEN_FILES: u64 = 1024;
/// How often to retry a start that fails with `ETXTBSY`. With the pauses, the retries take a
/// second, which is far longer than a fork takes to reach `execve`.
const BUSY_RETRIES: u32 = 100;
const BUSY_PAUSE: Duration = Duration::from_millis(10);

/// A command, in the form that `execve` and Landlock take.
pub struct Prepared {
    pub argv: Vec<CString>,
    pub warm_argv: Option<Vec<CString>>,
    /// The bytes of the executable's writable data. They count as memory even if they are never
    /// touched.
    pub initialised_data: u64,
    env: Vec<CString>,
    ruleset: Option<OwnedFd>,
}

/// One process to start.
pub struct Guest<'a> {
    pub command: &'a Prepared,
    /// `Warm` starts it as a server.
    pub start: Start,
    pub job: &'a Job,
    /// These become descriptors 0, 1, 2 and on.
    pub files: &'a [BorrowedFd<'a>],
}

/// Starts guests for one supervisor.
pub struct Spawner {
    pub affinity: Affinity,
    pub setup: Setup,
    /// The hard limit on the stack that `judge` inherited.
    stack_ceiling: Option<u64>,
    /// The largest stack limit to set. Each new thread gets a stack of that size too, and the
    /// kernel refuses one that is larger than the machine's memory.
    max_stack: u64,
    /// The memory for [`CHILD_STACK`].
    stack: Vec<u8>,
}

impl Spawner {
    /// Permanently drops the privileges of this process, so that guests cannot inherit them. Also
    /// returns the seccomp listener, if any, on which a *broker* answers some system calls.
    pub fn new(setup: &Setup) -> io::Result<(Self, Option<OwnedFd>)> {
        let isolation = setup.isolation;
        let files = getrlimit(Resource::Nofile).maximum.unwrap_or(u64::MAX);
        set_limit(Resource::Nofile, files.min(OPEN_FILES))?;
        if isolation.seccomp || isolation.landlock_abi > 0 {
            // Without this, `execve` would hand root its capabilities again.
            rustix::thread::set_no_new_privs(true)?;
            let none = CapabilitySets {
                effective: CapabilitySet::empty(),
                permitted: CapabilitySet::empty(),
                inheritable: CapabilitySet::empty(),
            };
            rustix::thread::set_capabilities(None, none)?;
        }
        let listener = if isolation.seccomp {
            sandbox::install_filters(isolation, setup.profile)?
        } else {
            None
        };
        let spawner = Self {
            affinity: Affinity::new(),
            setup: setup.clone(),
            stack_ceiling: getrlimit(Resource::Stack).maximum,
            max_stack: total_memory() / 2,
            stack: vec![0; CHILD_STACK],
        };
        Ok((spawner, listener))
    }

    /// Whether each guest needs a seccomp filter of its own to confine its signals. Such a filter
    /// names one process id, so it would not fit a fork server's copies.
    fn filters_signals_of_each_guest(&self) -> bool {
        self.setup.isolation.needs_signal_filter() && !self.setup.isolation.broker
    }

    /// Whether warm starts are safe. Only seccomp keeps a copy in its server's process group, where
    /// one signal kills them all.
    pub fn allows_servers(&self) -> bool {
        self.setup.isolation.seccomp && !self.filters_signals_of_each_guest()
    }

    /// The value for `RLIMIT_FSIZE`. The extra byte tells output that passed the limit from output
    /// that just reached it.
    pub fn file_size_limit(&self, job: &Job) -> u64 {
        job.budget.file_bytes(self.setup.profile) + 1
    }

    pub fn prepare(&self, mut definition: Definition) -> io::Result<Prepared> {
        let (abi, folder) = (self.setup.isolation.landlock_abi, &*self.setup.folder);
        let set_to_folder = |name: &str| [name.as_ref(), folder].join(OsStr::new("="));
        definition.env.extend(["HOME", "TMPDIR"].map(set_to_folder));
        let readable = &definition.readable;
        let rules = sandbox::ruleset(abi, self.setup.profile, readable, folder.as_ref());
        Ok(Prepared {
            argv: c_strings(&definition.argv)?,
            warm_argv: definition.warm_argv.as_deref().map(c_strings).transpose()?,
            initialised_data: elf::initialised_data(definition.argv[0].as_ref()).unwrap_or(0),
            env: c_strings(&definition.env)?,
            ruleset: rules.map_err(io::Error::other)?,
        })
    }

    pub fn spawn(&mut self, guest: &Guest) -> io::Result<Pid> {
        // A binary just written stays "busy" while any process that `judge` was forking at that
        // moment has yet to reach its own `execve`.
        for _ in 0..BUSY_RETRIES {
            match self.try_spawn(guest) {
                Err(error) if error.raw_os_error() == Some(libc::ETXTBSY) => {
                    std::thread::sleep(BUSY_PAUSE);
                }
                result => return result,
            }
        }
        self.try_spawn(guest)
    }

    fn try_spawn(&mut self, guest: &Guest) -> io::Result<Pid> {
        let command = guest.command;
        let (argv, marker) = match &command.warm_argv {
            Some(argv) if guest.start == Start::Warm => (argv, Some(c"JUDGE_WARM=1".to_owned())),
            _ => (&command.argv, None),
        };
        let args = c_strings(&guest.job.args)?;
        let stack_top = self.stack.as_mut_ptr_range().end.map_addr(|top| top & !0xF);
        let mut child = ChildProcess {
            spawner: self,
            guest,
            argv: pointers(argv.iter().chain(&args)),
            env: pointers(marker.iter().chain(&command.env)),
            failure: None,
        };
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: this process has one thread and no signal handlers, and it sleeps until the child
        // has called `execve` or ended. So only the child uses memory, the allocator included.
        let pid = unsafe { libc::clone(enter, stack_top.cast(), flags, (&raw mut child).cast()) };
        check(pid)?;
        match child.failure {
            Some(failure) => {
                children::reap(pid);
                Err(failure)
            }
            None => Ok(pid),
        }
    }
}

/// What the child needs between `vfork` and `execve`. It shares the parent's memory, and reports a
/// failure by writing it here.
struct ChildProcess<'a> {
    spawner: &'a Spawner,
    guest: &'a Guest<'a>,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    failure: Option<io::Error>,
}

extern "C" fn enter(child: *mut c_void) -> c_int {
    // SAFETY: `try_spawn` passes its own `ChildProcess`, and does not touch it while we run.
    let child = unsafe { &mut *child.cast::<ChildProcess>() };
    child.failure = child.become_guest().err();
    127
}

impl ChildProcess<'_> {
    /// Confines the calling process and executes the program. It returns only on failure.
    fn become_guest(&self) -> io::Result<Infallible> {
        let Self { spawner, guest, .. } = *self;
        // Start a process group. The secret third argument gets the call past the seccomp filter.
        // SAFETY: the call touches no memory.
        check(unsafe { libc::syscall(libc::SYS_setpgid, 0, 0, *sandbox::PASSWORD) } as c_int)?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        signals::unblock_all();
        spawner.affinity.release()?;
        let stack = guest.job.budget.memory.min(spawner.max_stack);
        // Keep the hard limit: some solutions raise their own stack, and fail if they cannot.
        let stack = Rlimit {
            current: Some(spawner.stack_ceiling.map_or(stack, |most| most.min(stack))),
            maximum: spawner.stack_ceiling,
        };
        setrlimit(Resource::Stack, stack)?;
        if guest.start == Start::Cold {
            // Fails only under a hard limit that is lower still.
            let _ = set_limit(Resource::Fsize, spawner.file_size_limit(guest.job));
        }
        if let Some(ruleset) = &guest.command.ruleset {
            sandbox::restrict_files(ruleset.as_fd())?;
        }
        if spawner.filters_signals_of_each_guest() {
            sandbox::install_signal_filter(std::process::id() as Pid)?;
        }
        for (number, file) in (0..).zip(guest.files) {
            // SAFETY: the child has its own table of descriptors. The supervisor keeps 0 to 3
            // occupied, so no source is overwritten before its turn.
            check(unsafe { libc::dup2(file.as_raw_fd(), number) })?;
        }
        // SAFETY: both arrays end in null, and their strings outlive the call.
        unsafe { libc::execve(self.argv[0], self.argv.as_ptr(), self.env.as_ptr()) };
        Err(io::Error::last_os_error())
    }
}

pub fn total_memory() -> u64 {
    let machine = rustix::system::sysinfo();
    machine.totalram as u64 * u64::from(machine.mem_unit)
}

/// Sets both the soft and the hard limit.
pub fn set_limit(resource: Resource, value: u64) -> io::Result<()> {
    let limit = Rlimit {
        current: Some(value),
        maximum: Some(value),
    };
    Ok(setrlimit(resource, limit)?)
}

fn check(result: c_int) -> io::Result<()> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

fn c_strings(words: &[impl AsRef<OsStr>]) -> io::Result<Vec<CString>> {
    let mut strings = Vec::new();
    for word in words {
        strings.push(CString::new(word.as_ref().as_bytes())?);
    }
    Ok(strings)
}

fn pointers<'a>(words: impl Iterator<Item = &'a CString>) -> Vec<*const c_char> {
    let words = words.map(|word| word.as_ptr());
    words.chain([std::ptr::null()]).collect()
}
