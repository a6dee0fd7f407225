//! Requests to another reader's API, which carry a secret.

use reqwest::header;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::{Fault, Fetcher, Halt, Room};

pub struct Call<'a> {
    pub url: Url,
    pub authorization: Option<&'a str>,
    /// URL-encoded. With one, the call is a POST.
    pub form: Option<String>,
    /// Counted after decompression.
    pub max_bytes: usize,
}

impl Fetcher {
    /// Follows no redirect, as the secret must reach only the address that was given.
    pub async fn call(&self, call: &Call<'_>) -> Result<Vec<u8>, Fault> {
        self.with_room(|room| self.attempt_call(call, room)).await
    }

    async fn attempt_call(&self, call: &Call<'_>, mut room: Room) -> Result<Vec<u8>, Halt> {
        let _turn = self.hosts.wait_turn(&call.url).await;
        let deadline = Instant::now() + self.timeout;
        timeout_at(deadline, self.rule.check(&call.url)).await??;
        let mut request = match &call.form {
            Some(form) => (self.client.post(call.url.clone()))
                .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
                .body(form.clone()),
            None => self.client.get(call.url.clone()),
        };
        if let Some(authorization) = call.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        let response = timeout_at(deadline, request.send()).await??;
        if !response.status().is_success() {
            return Err(Halt::Fault(Fault::Status {
                status: response.status(),
                retry_after: None,
            }));
        }
        let body = (self.memory).read(response, call.max_bytes, deadline, &mut room);
        body.await
    }
}
