//! The sample sites: the files in `site/`, and the podcast's audio.

use std::f32::consts::TAU;

use axum::{
    Router,
    extract::Path,
    http::{Uri, header::CONTENT_TYPE},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use chrono::{DateTime, TimeDelta, Utc};
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "examples/demo/site"]
struct Files;

#[derive(Clone)]
pub struct Samples {
    /// Where they are served, with no final slash.
    pub site: String,
    pub now: DateTime<Utc>,
}

impl Samples {
    pub fn router(self) -> Router {
        Router::new()
            .route("/tones/{hertz}/tone.wav", get(tone))
            .fallback(async move |uri: Uri| self.page(uri.path()))
    }

    pub fn opml(&self) -> String {
        self.fill(include_str!("site/subscriptions.opml"))
    }

    fn page(&self, path: &str) -> Response {
        let Some(file) = Files::get(path.trim_start_matches('/')) else {
            return Html(include_str!("site/page.html")).into_response();
        };
        let text = self.fill(&String::from_utf8_lossy(&file.data));
        ([(CONTENT_TYPE, file.metadata.mimetype())], text).into_response()
    }

    /// Replaces `{{site}}` and `{{N hours ago}}`.
    fn fill(&self, template: &str) -> String {
        let mut text = template.replace("{{site}}", &self.site);
        while let Some((before, rest)) = text.split_once("{{") {
            let (hours, after) = rest.split_once(" hours ago}}").expect("a placeholder");
            let time = self.now - TimeDelta::hours(hours.parse().expect("a number of hours"));
            text = format!("{before}{}{after}", time.format("%FT%TZ"));
        }
        text
    }
}

/// Three seconds of a fading note, as a WAV file.
async fn tone(Path(hertz): Path<u16>) -> impl IntoResponse {
    const RATE: u32 = 8_000;
    const SAMPLES: u32 = 3 * RATE;
    let mut wav = [
        b"RIFF".as_slice(),
        &(36 + 2 * SAMPLES).to_le_bytes(),
        b"WAVEfmt ",
        &[16, 0, 0, 0, 1, 0, 1, 0], // 16 bytes of format: PCM, one channel
        &RATE.to_le_bytes(),
        &(2 * RATE).to_le_bytes(),
        &[2, 0, 16, 0], // a sample is 2 bytes, 16 bits
        b"data",
        &(2 * SAMPLES).to_le_bytes(),
    ]
    .concat();
    for sample in 0..SAMPLES {
        let seconds = sample as f32 / RATE as f32;
        let level = (TAU * f32::from(hertz) * seconds).sin() * (-1.5 * seconds).exp();
        wav.extend(((level * 8_000.0) as i16).to_le_bytes());
    }
    ([(CONTENT_TYPE, "audio/wav")], wav)
}
