//! A blocking keep-alive HTTP client. A general one would add much of a 0.07 ms round trip.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Servers close idle connections, so one that has rested this long is replaced.
const LONGEST_REST: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(600);

pub struct Client {
    address: SocketAddr,
    /// The header that says who is asking.
    credential: String,
    stream: BufReader<TcpStream>,
    last_used: Instant,
    /// The connection has failed, or an event stream has taken it.
    is_spent: bool,
    body: Vec<u8>,
    /// The last that the server set.
    pub cookie: Option<String>,
}

pub struct Request {
    method: &'static str,
    path: String,
    media_type: &'static str,
    body: String,
}

pub struct Reply {
    /// From the request's first byte to the reply's last.
    pub took: Duration,
    pub body: Vec<u8>,
}

/// The header that presents a token to Roarfeed's own API.
pub fn bearer(token: &str) -> String {
    format!("Authorization: Bearer {token}")
}

/// The header that presents a token to the Google Reader API.
pub fn google_login(token: &str) -> String {
    format!("Authorization: GoogleLogin auth={token}")
}

impl Request {
    pub fn get(path: impl Into<String>) -> Self {
        Self::empty("GET", path)
    }

    pub fn empty(method: &'static str, path: impl Into<String>) -> Self {
        Self {
            method,
            path: path.into(),
            media_type: "application/json",
            body: String::new(),
        }
    }

    pub fn json(method: &'static str, path: &str, body: Value) -> Self {
        Self {
            body: body.to_string(),
            ..Self::empty(method, path)
        }
    }

    pub fn form(path: &str, body: String) -> Self {
        Self {
            media_type: "application/x-www-form-urlencoded",
            body,
            ..Self::empty("POST", path)
        }
    }

    pub fn opml(path: &str, opml: &str) -> Self {
        Self {
            media_type: "text/x-opml",
            body: opml.to_owned(),
            ..Self::empty("POST", path)
        }
    }
}

impl Client {
    pub fn connect(address: SocketAddr, credential: String) -> Result<Self> {
        Ok(Self {
            address,
            credential,
            stream: open(address)?,
            last_used: Instant::now(),
            is_spent: false,
            body: Vec::new(),
            cookie: None,
        })
    }

    pub fn with_credential(&self, credential: String) -> Result<Self> {
        Self::connect(self.address, credential)
    }

    /// Keeps the connection.
    pub fn set_credential(&mut self, credential: String) {
        self.credential = credential;
    }

    pub fn fetch<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        Ok(serde_json::from_slice(&self.send(request)?.body)?)
    }

    /// Any status but a success is an error.
    pub fn send(&mut self, request: &Request) -> Result<Reply> {
        if self.is_spent || self.last_used.elapsed() > LONGEST_REST {
            self.stream = open(self.address)?;
        }
        let line = format!("{} {}", request.method, request.path);
        let message = format!(
            "{line} HTTP/1.1\r\nHost: {}\r\n{}\r\nContent-Type: {}\r\nContent-Length: {}\r\n\r\n{}",
            self.address,
            self.credential,
            request.media_type,
            request.body.len(),
            request.body
        );

        let start = Instant::now();
        let status = self.exchange(&message);
        self.is_spent |= status.is_err();
        let status = status.with_context(|| line.clone())?;
        self.last_used = Instant::now();

        let complaint = || String::from_utf8_lossy(&self.body);
        ensure!(status / 100 == 2, "{line}: {status} {}", complaint());
        Ok(Reply {
            took: self.last_used - start,
            body: self.body.clone(),
        })
    }

    fn exchange(&mut self, message: &str) -> Result<u16> {
        self.stream.get_mut().write_all(message.as_bytes())?;

        let mut head = Vec::with_capacity(1024);
        while !head.ends_with(b"\r\n\r\n") {
            let read = self.stream.read_until(b'\n', &mut head)?;
            ensure!(read > 0, "the server closed the connection");
        }
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut response = httparse::Response::new(&mut headers);
        response.parse(&head)?;
        let header = |name| {
            let mut headers = response.headers.iter();
            headers.find(|header| header.name.eq_ignore_ascii_case(name))
        };

        if let Some(cookie) = header("set-cookie") {
            self.cookie = str::from_utf8(cookie.value)?
                .split(';')
                .next()
                .map(String::from);
        }
        self.is_spent = header("content-type").is_some_and(|it| it.value == b"text/event-stream");

        self.body.clear();
        if self.is_spent {
            // It has no end, so its first event stands for the reply.
            self.read_chunk()?;
        } else if let Some(length) = header("content-length") {
            self.read_body(str::from_utf8(length.value)?.parse()?)?;
        } else if header("transfer-encoding").is_some() {
            while self.read_chunk()? > 0 {}
        }
        response.code.context("the reply has no status")
    }

    fn read_chunk(&mut self) -> Result<usize> {
        let mut size = String::new();
        self.stream.read_line(&mut size)?;
        let size = usize::from_str_radix(size.trim_end(), 16)?;
        self.read_body(size)?;
        self.stream.read_exact(&mut [0; 2])?;
        Ok(size)
    }

    fn read_body(&mut self, length: usize) -> Result<()> {
        let start = self.body.len();
        self.body.resize(start + length, 0);
        Ok(self.stream.read_exact(&mut self.body[start..])?)
    }
}

fn open(address: SocketAddr) -> Result<BufReader<TcpStream>> {
    let stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    Ok(BufReader::with_capacity(32 << 10, stream))
}
