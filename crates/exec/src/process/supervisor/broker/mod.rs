//! The broker answers the system calls that seccomp hands over from *guests*, which are the
//! programs in the sandbox: see seccomp_unotify(2). A *run* is one guest with all its descendants.
//!
//! The broker gives guests what Landlock cannot confine to one run: temporary files, Unix sockets,
//! files' modes, and calls on their own processes. It also notes what a run was refused, and which
//! signals it has sent, so that a run that killed itself is told from one killed from outside.
//!
//! A guest can change its memory after the broker has read it. So a call is left to the kernel only
//! if Landlock covers it, or if what was checked is in a register. The broker makes the other calls
//! itself, on the guest's behalf.

mod attributes;
mod call;
mod sockets;
mod streams;
mod temporary;

use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use rustix::io::Errno;

use super::notes::Notes;
use super::tracer;
use crate::process::Forbidden;
use crate::process::outcome::STOP_SIGNALS;
use crate::process::procfs::Pid;
use crate::process::sandbox::brokered::{
    ATTRIBUTES, LINKS, OPENS, PRIORITIES, SIGNALS, SYSTEM_V_IPC, UNLINKS, find,
};
use crate::process::wire::Setup;
use call::{Answer, PendingCall};

/// Serves the guests of one supervisor.
pub struct Broker<'a> {
    pub listener: OwnedFd,
    pub setup: &'a Setup,
    pub notes: &'a Notes,
}

impl Broker<'_> {
    pub fn serve_one(&self) {
        if let Some(call) = PendingCall::receive(self.listener.as_fd()) {
            let answer = self.answer(&call);
            call.reply(answer);
        }
    }

    fn folder(&self) -> &Path {
        Path::new(&self.setup.folder)
    }

    /// Decides one call. Each table lists related calls, with what their handler needs to know,
    /// such as which argument holds the signal. `Answer::Continue` leaves the call to the kernel.
    fn answer(&self, call: &PendingCall) -> Result<Answer, Errno> {
        let number = call.number();
        if let Some(signal) = find(&SIGNALS, number) {
            if self.setup.isolation.needs_signal_filter() {
                self.check_target(call, call.int(0))?;
            }
            self.notes.add_signal(call.int(signal));
            Ok(Answer::Continue)
        } else if let Some(flags) = find(OPENS, number) {
            self.open(call, flags)
        } else if let Some(names) = find(LINKS, number) {
            self.link(call, names)
        } else if let Some(name) = find(UNLINKS, number) {
            self.unlink(call, name)
        } else if let Some(change) = find(ATTRIBUTES, number) {
            self.change_attribute(call, change)
        } else if let Some(target) = find(&PRIORITIES, number) {
            // Report success but do nothing: a run with the lowest priority would seem starved.
            self.check_target(call, call.int(target))?;
            Ok(Answer::Return(0))
        } else if SYSTEM_V_IPC.contains(&number) {
            Err(self.refuse(Forbidden::SystemVIpc))
        } else {
            self.answer_single(call)
        }
    }

    /// Answers the calls that belong to no table.
    fn answer_single(&self, call: &PendingCall) -> Result<Answer, Errno> {
        match call.number() {
            libc::SYS_bind | libc::SYS_connect => return self.bind_or_connect(call),
            // The socket has been listening since it was bound.
            libc::SYS_listen => return Ok(Answer::Return(0)),
            libc::SYS_rt_sigaction => {
                // The CPU time of children that nobody waits for is lost, unless they are traced.
                if asks_for_no_zombies(call) {
                    tracer::trace(call.thread());
                }
            }
            libc::SYS_sched_setaffinity => self.check_target(call, call.int(0))?,
            libc::SYS_prlimit64 => {
                self.check_target(call, call.int(0))?;
                // The kernel kills a process that reaches its limit on CPU time.
                if call.int(1) == libc::RLIMIT_CPU as i32 && call.argument(2) != 0 {
                    self.notes.add_signal(libc::SIGKILL);
                }
            }
            // Each of these can send a signal later, or to a target that the broker cannot see. So
            // assume that the run has sent every signal that could end it.
            libc::SYS_setrlimit
            | libc::SYS_timer_create
            | libc::SYS_fcntl
            | libc::SYS_clone
            | libc::SYS_pidfd_send_signal => {
                for signal in STOP_SIGNALS {
                    self.notes.add_signal(signal);
                }
            }
            _ => return Err(self.refuse(Forbidden::Network)),
        }
        Ok(Answer::Continue)
    }

    /// Fails unless `target`, as `kill` would read it, belongs to the caller's run. A run is one
    /// process group, which it cannot leave.
    fn check_target(&self, call: &PendingCall, target: Pid) -> Result<(), Errno> {
        // SAFETY: the call touches no memory.
        let group_of = |pid| Some(unsafe { libc::getpgid(pid) }).filter(|&group| group >= 0);
        let own = group_of(call.thread()).ok_or(Errno::SRCH)?;
        let is_own = match target {
            0 => true,
            -1 => false,
            ..0 => target.wrapping_neg() == own,
            _ => group_of(target).ok_or(Errno::SRCH)? == own,
        };
        if !is_own {
            return Err(self.refuse(Forbidden::OtherProcess));
        }
        Ok(())
    }

    fn refuse(&self, action: Forbidden) -> Errno {
        self.notes.set_forbidden(action);
        Errno::PERM
    }
}

/// Whether an `rt_sigaction` call for SIGCHLD asks the kernel to reap children by itself.
/// The kernel's `struct sigaction` begins with the handler and the flags.
fn asks_for_no_zombies(call: &PendingCall) -> bool {
    call.memory::<16>(1).is_some_and(|action| {
        let [handler, flags] = [0, 1].map(|at| usize::from_ne_bytes(action.as_chunks().0[at]));
        handler == libc::SIG_IGN || flags & libc::SA_NOCLDWAIT as usize != 0
    })
}
