//! Reads one HTTP request. It refuses any that the browser extension Competitive Companion would
//! not have sent, and above all those of web pages.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_BODY_BYTES: usize = 32 << 20;
const MAX_HEADERS: usize = 64;
/// The longest wait for data. Requests are read in turn, and a browser may leave a connection idle.
const IDLE_TIME: Duration = Duration::from_secs(2);
/// The most time for a whole request, so that a slow sender cannot block the others.
const REQUEST_TIME: Duration = Duration::from_secs(10);
/// How the `Origin` header of an extension starts. A web page's starts with `http`, or is `null`.
const EXTENSIONS: [&str; 3] = [
    "chrome-extension://",
    "moz-extension://",
    "safari-web-extension://",
];

/// Why a request is not served.
pub struct BadRequest {
    pub status: u16,
    pub reason: String,
}

impl BadRequest {
    pub fn new(status: u16, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { status, reason }
    }
}

/// The body of the request. `None` if the connection brought nothing.
pub fn read(stream: &mut TcpStream) -> Option<Result<Vec<u8>, BadRequest>> {
    stream.set_read_timeout(Some(IDLE_TIME)).ok()?;
    let started = Instant::now();
    let mut bytes = Vec::new();
    let mut chunk = vec![0; 64 << 10];
    loop {
        match stream.read(&mut chunk) {
            Ok(length @ 1..) if started.elapsed() < REQUEST_TIME => bytes.extend(&chunk[..length]),
            _ if bytes.is_empty() => return None,
            _ => return Some(Err(BadRequest::new(400, "it did not arrive whole"))),
        }
        if let Some(body) = body(&bytes).transpose() {
            return Some(body.map(<[u8]>::to_vec));
        }
    }
}

/// The body of the request that `bytes` start, if it is acceptable. `None` while more is to come.
fn body(bytes: &[u8]) -> Result<Option<&[u8]>, BadRequest> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    let start = match request.parse(bytes) {
        Ok(httparse::Status::Complete(start)) => start,
        Ok(httparse::Status::Partial) if bytes.len() <= MAX_HEAD_BYTES => return Ok(None),
        _ => return Err(BadRequest::new(400, "it is not well-formed HTTP")),
    };
    let header = |name: &str| {
        let mut headers = request.headers.iter();
        let found = headers.find(|it| it.name.eq_ignore_ascii_case(name));
        found.map(|it| String::from_utf8_lossy(it.value).to_lowercase())
    };
    let length = header("content-length").and_then(|it| it.parse::<usize>().ok());
    if length > Some(MAX_BODY_BYTES) {
        let reason = format!("it is larger than {} MiB", MAX_BODY_BYTES >> 20);
        return Err(BadRequest::new(413, reason));
    }
    // Wait for the whole body before the checks below, or a refused sender would miss the answer.
    let Some(body) = bytes[start..].get(..length.unwrap_or(0)) else {
        return Ok(None);
    };
    // By DNS rebinding a web page can reach this machine, but `Host` then has the page's domain.
    let is_local = |host: String| matches!(host.split(':').next(), Some("localhost" | "127.0.0.1"));
    let is_extension = |origin: String| EXTENSIONS.iter().any(|it| origin.starts_with(it));
    if !header("host").is_none_or(is_local) || !header("origin").is_none_or(is_extension) {
        return Err(BadRequest::new(403, "it comes from a web page"));
    }
    if request.method != Some("POST") {
        return Err(BadRequest::new(405, "it is not a POST"));
    }
    // A web page cannot send this type without a CORS preflight, which is refused above.
    if !header("content-type").is_some_and(|it| it.starts_with("application/json")) {
        return Err(BadRequest::new(415, "its type is not application/json"));
    }
    if length.is_none() {
        return Err(BadRequest::new(411, "it states no length"));
    }
    Ok(Some(body))
}

pub fn respond(stream: &mut TcpStream, status: u16) {
    let reason = if status == 200 { "OK" } else { "Refused" };
    let response =
        format!("HTTP/1.1 {status} {reason}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    // The extension does not wait long for an answer, and needs none.
    let _ = stream.write_all(response.as_bytes());
}
