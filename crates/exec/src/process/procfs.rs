//! Reads the state, memory and children of running processes from `/proc`. Any of them may end at
//! any moment, so a file that cannot be read is no error.

use std::fs;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use crate::store::children;

/// A process or thread id.
pub type Pid = libc::pid_t;

/// A snapshot of a process.
pub struct Process {
    pub pid: Pid,
    parent: Pid,
    /// As in `ps`: `R` is runnable, `D` an uninterruptible wait, `Z` a zombie.
    state: u8,
    pub threads: usize,
    /// The CPU time of the children that it has waited for.
    pub children_cpu: Duration,
    /// Bytes of resident memory.
    pub resident: u64,
}

impl Process {
    pub fn read(pid: Pid) -> Option<Self> {
        Self::parse(pid, &read(&format!("/proc/{pid}/stat"))?)
    }

    /// Fields are numbered as in proc_pid_stat(5).
    fn parse(pid: Pid, stat: &str) -> Option<Self> {
        // The judged program chooses its own name, field 2, which may hold spaces and brackets.
        let after_name = stat.rsplit_once(") ")?.1;
        let fields: Vec<&str> = after_name.split(' ').collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks = field(16)? + field(17)?;
        let per_second = rustix::param::clock_ticks_per_second();
        Some(Self {
            pid,
            parent: field(4)? as Pid,
            state: after_name.bytes().next()?,
            threads: field(20)? as usize,
            children_cpu: Duration::from_millis(ticks * 1000 / per_second),
            resident: field(24)? * rustix::param::page_size() as u64,
        })
    }

    /// Whether some thread is runnable or waits for the disk. `run` is all the processes of the
    /// same judged program, among which may be children of its `vfork`.
    fn is_busy(&self, run: &[Self]) -> bool {
        let mut blocked = 0;
        for thread in self.thread_stats() {
            match thread.state {
                b'R' => return true,
                b'D' => blocked += 1,
                _ => {}
            }
        }
        blocked > 0 && blocked > self.threads_in_vfork(run)
    }

    /// How many of its threads `vfork` has suspended. They are in state `D`, like those that wait
    /// for the disk.
    fn threads_in_vfork(&self, run: &[Self]) -> usize {
        let is_forking = |function: &String| {
            let names = ["kernel_clone", "do_fork", "vfork"];
            names.iter().any(|name| function.contains(name))
        };
        // Not every kernel fills in `wchan`, so also count the children that borrow its memory.
        let borrowers = run.iter().filter(|child| child.shares_memory_with(self));
        let named = self.thread_files("wchan").filter(is_forking);
        named.count().max(borrowers.count())
    }

    /// Whether some thread is on a core, or waiting for one.
    pub fn is_runnable(&self) -> bool {
        self.thread_stats().any(|thread| thread.state == b'R')
    }

    /// Whether some thread is blocked in a kernel function with one of `names` in its own name, as
    /// far as the kernel tells.
    pub fn waits_in(&self, names: &[&str]) -> bool {
        self.thread_files("wchan")
            .any(|function| names.iter().any(|name| function.contains(name)))
    }

    /// Whether it has ended. State `Z` alone says only that its first thread has.
    pub fn is_zombie(&self) -> bool {
        self.state == b'Z' && self.threads == 1
    }

    /// Bytes of resident memory. Once a process's first thread has ended, only the others show it.
    pub fn resident_in_any_thread(&self) -> u64 {
        if self.state != b'Z' {
            return self.resident;
        }
        self.thread_stats()
            .map(|thread| thread.resident)
            .max()
            .unwrap_or(0)
    }

    /// Whether it runs in `other`'s memory, as between `vfork` and `execve`.
    pub fn shares_memory_with(&self, other: &Self) -> bool {
        self.parent == other.pid && other.state == b'D' && self.resident == other.resident
    }

    /// Resident bytes, with each shared page divided among its users. Slow for a large process.
    pub fn proportional_size(&self) -> u64 {
        let rollup = read(&format!("/proc/{}/smaps_rollup", self.pid));
        let kib = rollup.and_then(|text| {
            let line = text.lines().find_map(|line| line.strip_prefix("Pss:"))?;
            line.split_whitespace().next()?.parse::<u64>().ok()
        });
        // With no `Pss`, it has ended or made itself unreadable. Count all its resident bytes.
        let whole = || Self::read(self.pid).map_or(0, |now| now.resident_in_any_thread());
        kib.map_or_else(whole, |kib| kib << 10)
    }

    /// The inode and size of each file on `device` that it holds open but has deleted.
    pub fn deleted_files(&self, device: u64) -> Vec<(u64, u64)> {
        children(Path::new(&format!("/proc/{}/fd", self.pid)))
            .filter_map(|fd| fs::metadata(fd.path()).ok())
            .filter(|file| file.is_file() && file.nlink() == 0 && file.dev() == device)
            .map(|file| (file.ino(), file.size()))
            .collect()
    }

    pub fn children(&self) -> Vec<Pid> {
        let lists: Vec<String> = self.thread_files("children").collect();
        if lists.is_empty() {
            return children_by_scan(self.pid);
        }
        lists.iter().flat_map(|list| parse_pids(list)).collect()
    }

    fn thread_stats(&self) -> impl Iterator<Item = Self> {
        self.thread_files("stat")
            .filter_map(|stat| Self::parse(0, &stat))
    }

    /// The contents of the file `name` of each thread.
    fn thread_files(&self, name: &str) -> impl Iterator<Item = String> {
        let folder = format!("/proc/{}/task", self.pid);
        let ids = match self.threads {
            1 => vec![self.pid],
            _ => numbered_entries(&folder),
        };
        ids.into_iter()
            .filter_map(move |id| read(&format!("{folder}/{id}/{name}")))
    }
}

/// Whether some thread of the processes of a `run` is on a core or the disk, or waiting for one.
pub fn is_busy(run: &[Process]) -> bool {
    run.iter().any(|process| process.is_busy(run))
}

/// The CPU time of all threads of a process, without its children. `None` for a thread's id.
pub fn own_cpu(pid: Pid) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec::default());
    // SAFETY: both pointers are to live locals.
    let failed = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) != 0
            || libc::clock_gettime(clock, &mut time) != 0
    };
    (!failed).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// `roots` and their descendants, cut off after `limit` processes.
pub fn process_tree(mut roots: Vec<Pid>, limit: usize) -> Vec<Process> {
    let mut found = Vec::new();
    while found.len() < limit
        && let Some(pid) = roots.pop()
    {
        if let Some(process) = Process::read(pid) {
            roots.extend(process.children());
            found.push(process);
        }
    }
    found
}

pub fn parse_pids(list: &str) -> impl Iterator<Item = Pid> {
    list.split_whitespace().filter_map(|pid| pid.parse().ok())
}

/// Finds the children by reading every process, for kernels built without the `children` files.
pub fn children_by_scan(parent: Pid) -> Vec<Pid> {
    let mut all = numbered_entries("/proc");
    all.retain(|&pid| Process::read(pid).is_some_and(|process| process.parent == parent));
    all
}

/// Reads a file of /proc. `fs::read` would size its buffer by the file's length, which is 0 there,
/// and so read a few bytes at a time.
fn read(path: &str) -> Option<String> {
    let mut contents = Vec::with_capacity(1024);
    // `take` hides that this is a `File`, whose `read_to_end` would ask for the length too.
    let mut file = fs::File::open(path).ok()?.take(u64::MAX);
    file.read_to_end(&mut contents).ok()?;
    Some(String::from_utf8_lossy(&contents).into_owned())
}

/// The entries of `folder` whose names are numbers: processes, threads or file descriptors.
pub fn numbered_entries(folder: &str) -> Vec<i32> {
    children(Path::new(folder))
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pass_for_other_fields() {
        let stat = "7 (a) S 9 9) R 1 7 7 0 -1 0 0 0 0 0 7 7 100 50 20 0 3 0 0 0 10 0\n";
        let process = Process::parse(7, stat).unwrap();
        assert_eq!((process.state, process.parent), (b'R', 1));
        assert_eq!(process.threads, 3);
        assert_eq!(process.children_cpu, Duration::from_millis(1500));
    }

    #[test]
    fn both_ways_of_listing_children_find_a_child() {
        let mut child = std::process::Command::new("sleep")
            .arg("5")
            .spawn()
            .unwrap();
        let me = std::process::id() as Pid;
        let lists = [Process::read(me).unwrap().children(), children_by_scan(me)];
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(lists.iter().all(|list| list.contains(&(child.id() as Pid))));
    }
}
