//! Lets the processes of a sandboxed program (a *guest*) reach one another through Unix sockets in
//! its working folder, as Python's `multiprocessing` does for its fork server and its managers.
//!
//! Landlock does not cover connecting to a socket, so seccomp hands the call to the *broker*, a
//! process outside the guest. The guest could change the address after the broker has checked it.
//! So the broker binds or connects a socket of its own, and puts that in the place of the guest's.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::Broker;
use super::call::{Answer, PendingCall, errno_of};

/// How the name of the file that stands for an abstract address begins.
const ABSTRACT_PREFIX: &str = ".socket-";
const PATH_OFFSET: usize = std::mem::offset_of!(libc::sockaddr_un, sun_path);

impl Broker<'_> {
    pub(super) fn bind_or_connect(&self, call: &PendingCall) -> Result<Answer, Errno> {
        let address = SocketAddrUnix::new(self.socket_file(call)?)?;
        let descriptor = call.int(0);
        let flags = descriptor_flags(call, descriptor).ok_or(Errno::BADF)?;
        // The broker must never wait for a guest. Since it cannot wait for room in a queue of
        // connections either, each queue is as long as the system allows.
        let (family, kind) = (AddressFamily::UNIX, SocketType::STREAM);
        let socket = net::socket_with(family, kind, SocketFlags::NONBLOCK, None)?;
        if call.number() == libc::SYS_bind {
            net::bind(&socket, &address)?;
            net::listen(&socket, libc::SOMAXCONN)?;
        } else {
            net::connect(&socket, &address)?;
        }
        if flags & libc::O_NONBLOCK == 0 {
            rustix::fs::fcntl_setfl(&socket, OFlags::empty())?;
        }
        call.give(&socket, Some(descriptor), flags)?;
        Ok(Answer::Return(0))
    }

    /// The file in the working folder that the call's address means.
    fn socket_file(&self, call: &PendingCall) -> Result<PathBuf, Errno> {
        let address = call.memory::<{ size_of::<libc::sockaddr_un>() }>(1);
        let address = address.ok_or(Errno::FAULT)?;
        let name = address.get(PATH_OFFSET..call.int(2) as usize);
        let name = name.ok_or(Errno::INVAL)?;
        // An abstract address is visible to the whole machine, so a private file stands in for it.
        if name.first() == Some(&0) {
            let digest = blake3::hash(name).to_hex();
            return Ok(self.folder().join(format!("{ABSTRACT_PREFIX}{digest:.16}")));
        }
        let end = memchr::memchr(0, name).unwrap_or(name.len());
        let path = call.proc_path("cwd").join(OsStr::from_bytes(&name[..end]));
        let (parent, file) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
        // A run cannot make symbolic links, so a path that is inside now stays inside.
        let parent = parent.canonicalize().map_err(errno_of)?;
        if !parent.starts_with(self.folder()) {
            return Err(Errno::ACCESS);
        }
        Ok(parent.join(file))
    }
}

/// The flags of `open` that one of the guest's descriptors has.
fn descriptor_flags(call: &PendingCall, descriptor: i32) -> Option<i32> {
    let info = call.proc_path(Path::new("fdinfo").join(descriptor.to_string()));
    let info = std::fs::read_to_string(info).ok()?;
    let octal = info.lines().find_map(|line| line.strip_prefix("flags:"))?;
    i32::from_str_radix(octal.trim(), 8).ok()
}
