//! A publisher on loopback that answers as it is told to, however badly, and notes what it is asked.

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    net::TcpListener,
};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

pub struct Site {
    pub port: u16,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    answers: Mutex<HashMap<String, Answer>>,
    requests: Mutex<Vec<Request>>,
    connections: AtomicUsize,
}

#[derive(Clone)]
pub struct Request {
    pub target: String,
    headers: HashMap<String, String>,
}

#[derive(Clone)]
pub struct Answer {
    head: String,
    body: Arc<[u8]>,
    end: End,
    gate: Option<CancellationToken>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Whole,
    /// With half of the announced body.
    CutOff,
    /// With the connection open and the last byte unsent.
    Stall,
    /// Never: the body is repeated.
    Endless,
}

impl Site {
    pub async fn start() -> Self {
        Self::with_tls(None).await
    }

    pub async fn with_tls(tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self {
            port: listener.local_addr().unwrap().port(),
            state: Arc::default(),
        };
        let state = site.state.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                state.connections.fetch_add(1, SeqCst);
                let (state, tls) = (state.clone(), tls.clone());
                tokio::spawn(async move {
                    match tls {
                        Some(tls) => state.answer(tls.accept(stream).await?).await,
                        None => state.answer(stream).await,
                    }
                });
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// Any other target is not found. Returns the address.
    pub fn on(&self, target: &str, answer: Answer) -> String {
        self.state.answers.lock().insert(target.into(), answer);
        self.url(target)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().clone()
    }

    pub fn last(&self) -> Request {
        self.requests().pop().unwrap()
    }

    pub fn hits(&self, target: &str) -> usize {
        let requests = self.state.requests.lock();
        requests.iter().filter(|it| it.target == target).count()
    }

    pub fn connections(&self) -> usize {
        self.state.connections.load(SeqCst)
    }
}

impl State {
    async fn answer(&self, stream: impl AsyncRead + AsyncWrite + Unpin) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        // A TLS greeting on a plain port.
        if stream.fill_buf().await?.starts_with(&[0x16]) {
            return stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await;
        }
        let mut lines = stream.lines();
        let Some(first) = lines.next_line().await? else {
            return Ok(());
        };
        let target = first.split(' ').nth(1).unwrap_or_default().to_owned();
        let mut headers = HashMap::new();
        while let Some((name, value)) = lines
            .next_line()
            .await?
            .unwrap_or_default()
            .split_once(": ")
        {
            headers.insert(name.to_lowercase(), value.to_owned());
        }
        let answer = self.answers.lock().get(&target).cloned();
        self.requests.lock().push(Request { target, headers });

        let Answer {
            head,
            body,
            end,
            gate,
        } = answer.unwrap_or(Answer::status(404));
        if let Some(gate) = gate {
            gate.cancelled().await;
        }
        let length = match end {
            End::Endless => String::new(),
            _ => format!("content-length: {}\r\n", body.len()),
        };
        let stream = lines.get_mut();
        let head = format!("{head}{length}connection: close\r\n\r\n");
        stream.write_all(head.as_bytes()).await?;
        match end {
            End::Whole => stream.write_all(&body).await?,
            End::CutOff => stream.write_all(&body[..body.len() / 2]).await?,
            End::Stall => {
                stream.write_all(&body[..body.len() - 1]).await?;
                std::future::pending().await
            }
            End::Endless => loop {
                stream.write_all(&body).await?;
            },
        }
        stream.shutdown().await
    }
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

impl Answer {
    pub fn status(status: u16) -> Self {
        Self {
            head: format!("HTTP/1.1 {status} Whatever\r\n"),
            body: Arc::default(),
            end: End::Whole,
            gate: None,
        }
    }

    pub fn ok(body: impl AsRef<[u8]>) -> Self {
        let body = body.as_ref().into();
        Self {
            body,
            ..Self::status(200)
        }
    }

    pub fn feed(titles: &[impl AsRef<str>]) -> Self {
        Self::ok(super::feed(titles))
    }

    pub fn page(head: &str) -> Self {
        let page = format!("<!doctype html><html><head>{head}</head><body><p>Hello</body></html>");
        Self::ok(page).header("content-type", "text/html")
    }

    pub fn redirect(status: u16, to: &str) -> Self {
        Self::status(status).header("location", to)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.head += &format!("{name}: {value}\r\n");
        self
    }

    pub fn ending(self, end: End) -> Self {
        Self { end, ..self }
    }

    /// Sends nothing until `gate` is cancelled.
    pub fn after(self, gate: &CancellationToken) -> Self {
        let gate = Some(gate.clone());
        Self { gate, ..self }
    }

    pub fn never() -> Self {
        Self::status(200).after(&CancellationToken::new())
    }
}
