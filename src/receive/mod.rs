//! Takes problems from the browser extension Competitive Companion, and makes a folder of each.

mod folder;
mod http;

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::time::Duration;

pub use self::folder::{Received, Template};
use self::http::BadRequest;
use judge_exec::error::{Context, Error, Result};
use judge_judging::problem::Task;

/// The extension posts to each of these, so any one that is free will do.
const PORTS: [u16; 7] = [10045, 10043, 10042, 6174, 4244, 1327, 27121];
/// How often the wait for a request is broken off to look for Ctrl-C.
const POLL: Duration = Duration::from_millis(25);

/// An HTTP server on localhost, to which the extension posts each problem as JSON.
pub struct Receiver<'a> {
    listener: TcpListener,
    root: &'a Path,
    template: Template,
    /// How many problems have come of each batch, which is all that one click sends, by its id.
    batches: HashMap<String, usize>,
}

/// What came of one request.
pub enum Arrival {
    Refused(Error),
    Problem {
        folder: Result<Received>,
        /// Whether it was the last of the problems that one click in the browser has sent.
        ends_batch: bool,
    },
}

impl<'a> Receiver<'a> {
    /// Listens on `port`, or on a free one of `PORTS`. Problems get folders in `root`, each with a
    /// copy of the source file `template`.
    pub fn bind(port: Option<u16>, root: &'a Path, template: Template) -> Result<Self> {
        let ports = port.as_ref().map_or(&PORTS[..], std::slice::from_ref);
        let addresses = Vec::from_iter(ports.iter().map(|it| (Ipv4Addr::LOCALHOST, *it).into()));
        let listener = TcpListener::bind::<&[std::net::SocketAddr]>(&addresses);
        let listener = listener.context("cannot listen").map_err(|error| {
            error.help("name a free port with --port, and add it to the extension's custom ports")
        })?;
        listener.set_nonblocking(true).context("cannot listen")?;
        Ok(Self {
            listener,
            root,
            template,
            batches: HashMap::new(),
        })
    }

    pub fn port(&self) -> Result<u16> {
        Ok(self.listener.local_addr().context("cannot listen")?.port())
    }

    /// Waits a moment for a request, and answers it. `None` if none came.
    pub fn poll(&mut self) -> Result<Option<Arrival>> {
        let retried = [ErrorKind::WouldBlock, ErrorKind::ConnectionAborted];
        let mut stream = match self.listener.accept() {
            Ok((stream, _)) => stream,
            Err(cause) if retried.contains(&cause.kind()) => {
                std::thread::sleep(POLL);
                return Ok(None);
            }
            Err(cause) => return Err(cause).context("cannot listen"),
        };
        let Some(body) = http::read(&mut stream) else {
            return Ok(None);
        };
        let task = body.and_then(|body| {
            let not_a_problem =
                |cause| BadRequest::new(400, format!("it is not a problem: {cause}"));
            Task::of_request(&body).map_err(not_a_problem)
        });
        let (status, arrival) = match task {
            Ok(task) => {
                let folder = folder::make(self.root, &task, &self.template);
                let ends_batch = task.batch.is_none_or(|batch| {
                    let count = self.batches.entry(batch.id).or_default();
                    *count += 1;
                    *count >= batch.size
                });
                let status = if folder.is_ok() { 200 } else { 500 };
                (status, Arrival::Problem { folder, ends_batch })
            }
            Err(BadRequest { status, reason }) => {
                let reason = Error::new(format!("a request was refused, since {reason}"));
                (status, Arrival::Refused(reason))
            }
        };
        http::respond(&mut stream, status);
        Ok(Some(arrival))
    }
}
