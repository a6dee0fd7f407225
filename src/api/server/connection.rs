//! One client's connection, and what is done for each of its requests.

use std::{
    convert::Infallible,
    future::poll_fn,
    io,
    pin::{Pin, pin},
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::{Body, HttpBody},
    extract::Request,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::FutureExt;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{io::AsyncWriteExt, net::TcpStream, task::block_in_place, time::timeout};
use tokio_io_timeout::TimeoutWriter;
use tower::ServiceExt;

use super::pace;
use crate::{
    api::{
        metrics,
        problem::Problem,
        visitor::{FORWARDED_FOR, Visitor},
    },
    app::App,
};

const MAX_PER_ADDRESS: usize = 1_000;
/// A body is held in memory, often before its sender is known.
const MAX_LARGE_BODIES_PER_ADDRESS: usize = 50;
const SMALL_BODY_BYTES: u64 = 64 << 10;
/// hyper itself refuses an address of 64 KiB, and more than 100 headers.
const MAX_HEAD_BYTES: usize = 128 << 10;
/// How long what a client still sends is read and dropped. Closing on unread bytes would reset the
/// connection, and the client would never see why it was refused.
const LINGER: Duration = Duration::from_secs(2);

type Socket = Pin<Box<TimeoutWriter<TcpStream>>>;

pub struct Connection {
    pub app: Arc<App>,
    pub router: Router,
    pub visitor: Visitor,
}

impl Connection {
    pub async fn serve(self, socket: TcpStream) -> anyhow::Result<()> {
        let Visitor { peer, settings } = &self.visitor;
        socket.set_nodelay(true)?;
        let mut socket = Box::pin(TimeoutWriter::new(socket));
        socket
            .as_mut()
            .set_timeout_pinned(Some(settings.patience()));

        let most = match settings.trusts(*peer) {
            true => usize::MAX,
            false => MAX_PER_ADDRESS,
        };
        let share = self.app.traffic.connections.take(*peer, most);
        match share {
            Some(_) => socket = self.converse(socket).await?,
            None => refuse(&mut socket, StatusCode::TOO_MANY_REQUESTS).await?,
        }
        socket.shutdown().await?;
        let mut sink = tokio::io::sink();
        let rest = timeout(LINGER, tokio::io::copy(&mut socket, &mut sink));
        self.app.stopping.run_until_cancelled(rest).await;
        Ok(())
    }

    /// Answers requests until either side is done.
    async fn converse(&self, socket: Socket) -> anyhow::Result<Socket> {
        let service = service_fn(|request| self.answer(request).map(Ok::<_, Infallible>));
        let mut http = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.visitor.settings.patience())
            .max_header_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(socket), service);
        // A token of its own, as every wake-up takes the token's lock.
        let stopping = self.app.stopping.child_token();
        let ended = match stopping.run_until_cancelled(&mut http).await {
            Some(ended) => ended,
            None => {
                Pin::new(&mut http).graceful_shutdown();
                (&mut http).await
            }
        };
        let parts = http.into_parts();
        let mut socket = parts.io.into_inner();
        match ended {
            // An idle connection gets no word, which a client could take for its next reply.
            Err(error) if error.is_timeout() && !parts.read_buf.is_empty() => {
                refuse(&mut socket, StatusCode::REQUEST_TIMEOUT).await?;
            }
            Err(error) if !error.is_timeout() && !error.is_parse() => return Err(error.into()),
            _ => {}
        }
        Ok(socket)
    }

    async fn answer(&self, mut request: Request<Incoming>) -> Response {
        let (started, api) = (Instant::now(), metrics::api_of(request.uri().path()));
        let is_api = api != metrics::NO_API;
        // Over loopback, compressing takes longer than sending. A local proxy's clients are further away.
        let is_local =
            self.visitor.peer.is_loopback() && !request.headers().contains_key(FORWARDED_FOR);
        if is_api && is_local {
            request.headers_mut().remove(header::ACCEPT_ENCODING);
        }
        request.extensions_mut().insert(self.visitor.clone());
        let mut reply = pin!(self.route(request));
        let response = match is_api {
            // Leaves the async threads once, and not again for each use of the store.
            true => poll_fn(|context| block_in_place(|| reply.poll_unpin(context))).await,
            false => reply.await,
        };
        let status = response.status().as_u16();
        self.app.traffic.record(api, status, started.elapsed());
        response
    }

    async fn route(&self, request: Request<Incoming>) -> Response {
        let (head, body) = request.into_parts();
        let is_large = (body.size_hint().exact()).is_none_or(|size| size > SMALL_BODY_BYTES);
        let share = is_large.then(|| {
            let (quota, from) = (
                &self.app.traffic.large_bodies,
                self.visitor.address(&head.headers),
            );
            quota.take(from, MAX_LARGE_BODIES_PER_ADDRESS)
        });
        if matches!(share, Some(None)) {
            let detail = "Too many large requests from this address are under way.";
            return Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).into_response();
        }
        let (body, pace) = match body.is_end_stream() {
            true => (Body::empty(), None),
            false => {
                let (body, pace) = pace::keep(Body::new(body), self.visitor.settings.patience());
                (body, Some(pace))
            }
        };
        let request = Request::from_parts(head, body);
        let Ok(response) = self.router.clone().oneshot(request).await;
        if pace.is_some_and(|pace| pace.was_too_slow()) {
            let detail = "The request's body arrived too slowly.";
            return Problem::new(StatusCode::REQUEST_TIMEOUT, detail).into_response();
        }
        response
    }
}

/// For when there is no request to answer.
async fn refuse(socket: &mut Socket, status: StatusCode) -> io::Result<()> {
    let reply = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
    socket.write_all(reply.as_bytes()).await
}
