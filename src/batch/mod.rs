//! Judges a stream of *requests*, each a stranger's source with its cases, and replies to each.
//!
//! Each worker reads a line, judges it and writes the reply, so no more lines are held than there
//! are workers. The work goes in *rounds*. Each has an engine of its own, whose end frees all that
//! it remembered of the round's programs, and trims the cache.

mod judging;
mod messages;
mod requests;

use std::io::{self, Write};

use parking_lot::Mutex;

pub use judging::Round;
pub use messages::{Reply, Request};
pub use requests::Requests;

use judge_exec::error::{Context, Result};
use judge_exec::process::settle_worker;

/// The builds of this many requests fit in the cache's default size.
const REQUESTS_PER_ROUND: usize = 1000;

/// Serves the requests of one round, or all that are left.
pub fn serve(round: &Round, requests: &Mutex<Requests>) -> Result<()> {
    let jobs = round.engine.settings.jobs;
    requests.lock().allow(REQUESTS_PER_ROUND);
    let work = || -> Result<()> {
        loop {
            let Some(line) = requests.lock().next_line()? else {
                return Ok(());
            };
            let reply = match line.parse() {
                Ok(request) => Reply::new(request.id.clone(), round.judge(request)),
                Err((id, error)) => Reply::new(id, Err(error)),
            };
            write(&reply).inspect_err(|_| requests.lock().end())?;
        }
    };
    // Judging spreads over the pool that it runs in. With a pool of one thread for each worker, no
    // request waits for another's cases.
    let worker = |index: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
        let pool = pool.start_handler(move |_| settle_worker(index, jobs));
        let pool = pool.build().map_err(io::Error::other);
        pool.context("cannot start a worker")?.install(work)
    };
    std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..jobs).map(|index| scope.spawn(move || worker(index))));
        let mut ends = workers.into_iter().map(|it| it.join());
        ends.try_for_each(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn write(reply: &Reply) -> Result<()> {
    let write = || {
        let mut line = serde_json::to_vec(reply)?;
        line.push(b'\n');
        let mut out = io::stdout().lock();
        out.write_all(&line)?;
        out.flush()
    };
    write().context("cannot write a reply")
}
