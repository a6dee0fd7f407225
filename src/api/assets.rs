//! Serves the reader in `web/`. A release's files lie under `assets/RELEASE/`, a hash of them all,
//! so they are cached for good and their relative imports need no rewriting.

use std::{
    collections::HashMap,
    io::Write,
    sync::{LazyLock, OnceLock},
};

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use rust_embed::{Embed, EmbeddedFile};
use sha2::{Digest, Sha256};

use super::problem::Problem;

const PAGE: &str = "index.html";
const WORKER: &str = "service-worker.js";
const MANIFEST: &str = "manifest.json";
/// Their modules are the first load: the page names them all, so none waits for its importer.
const PRELOADED: [&str; 2] = ["state/", "ui/"];

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    manifest-src 'self'; img-src 'self' http: https: data:; media-src http: https:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static SITE: LazyLock<Site> = LazyLock::new(Site::load);

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let entry = |name| get(move |headers| serve_entry(name, headers));
    Router::new()
        .route("/", entry(PAGE))
        .route(&format!("/{WORKER}"), entry(WORKER))
        .route(&format!("/{MANIFEST}"), entry(MANIFEST))
        .route("/assets/{release}/{*name}", get(serve_asset))
}

/// These have fixed addresses, so a browser asks each time whether they changed.
async fn serve_entry(name: &'static str, request: HeaderMap) -> Response {
    let tag = format!("W/\"{}\"", SITE.release);
    let current = request
        .get(header::IF_NONE_MATCH)
        .is_some_and(|sent| *sent == tag);
    let headers = [
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, &tag),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    if current {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, SITE.entries[name].respond(&request).await).into_response()
}

async fn serve_asset(
    Path((release, name)): Path<(String, String)>,
    request: HeaderMap,
) -> Response {
    match SITE.assets.get(&name).filter(|_| release == SITE.release) {
        Some(file) => (
            [(header::CACHE_CONTROL, "public, max-age=31536000, immutable")],
            file.respond(&request).await,
        )
            .into_response(),
        None => {
            Problem::new(StatusCode::NOT_FOUND, "This release has no such file.").into_response()
        }
    }
}

#[derive(Embed)]
#[folder = "web"]
struct Web;

struct Site {
    release: String,
    entries: HashMap<&'static str, File>,
    assets: HashMap<String, File>,
}

impl Site {
    fn load() -> Self {
        let source = |name: &str| Web::get(name).expect("web/ has the file");
        let mut names: Vec<String> = Web::iter().map(String::from).collect();
        names.retain(|name| is_asset(name));
        names.sort();

        let mut hash = Sha256::new_with_prefix(POLICY);
        for name in names
            .iter()
            .map(String::as_str)
            .chain([PAGE, WORKER, MANIFEST])
        {
            hash.update(name);
            hash.update(source(name).metadata.sha256_hash());
        }
        let release = hex::encode(&hash.finalize()[..6]);

        let base = format!("assets/{release}");
        let files: Vec<String> = names.iter().map(|name| format!("{base}/{name}")).collect();
        let preloads: Vec<String> = names
            .iter()
            .filter(|name| PRELOADED.iter().any(|folder| name.starts_with(folder)))
            .map(|name| format!(r#"<link rel="modulepreload" href="{base}/{name}" />"#))
            .collect();
        let fill_in = |name| {
            let mut file = source(name);
            let text = String::from_utf8_lossy(&file.data)
                .replace("{{assets}}", &base)
                .replace("{{release}}", &release)
                .replace("{{files}}", &files.join(" "))
                .replace("{{preloads}}", &preloads.join("\n    "));
            file.data = text.into_bytes().into();
            (name, File::new(file))
        };
        let asset = |name: &str| {
            let mut file = source(name);
            if name.ends_with(".js") || name.ends_with(".css") {
                let code = without_comments(&String::from_utf8_lossy(&file.data));
                file.data = code.into_bytes().into();
            }
            file
        };
        Self {
            entries: [PAGE, WORKER, MANIFEST].map(fill_in).into(),
            assets: names
                .iter()
                .map(|name| (name.clone(), File::new(asset(name))))
                .collect(),
            release,
        }
    }
}

/// Leaves out the entries and what only the type checker reads.
fn is_asset(name: &str) -> bool {
    name != WORKER
        && [".js", ".css", ".svg", ".png"]
            .iter()
            .any(|end| name.ends_with(end))
}

/// Drops indentation and the comments that start a line, which are a third of the first load. Line
/// numbers stay. ESLint forbids strings that span lines, so no line starts inside one.
fn without_comments(source: &str) -> String {
    let mut in_comment = false;
    let lines = source.lines().map(str::trim_start).map(|line| {
        if in_comment || line.starts_with("/*") {
            let end = line.split_once("*/");
            in_comment = end.is_none();
            end.map_or("", |(_, code)| code)
        } else if line.starts_with("//") {
            ""
        } else {
            line
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

struct File {
    source: EmbeddedFile,
    brotli: OnceLock<Vec<u8>>,
    gzip: OnceLock<Vec<u8>>,
}

impl File {
    fn new(source: EmbeddedFile) -> Self {
        Self {
            source,
            brotli: OnceLock::new(),
            gzip: OnceLock::new(),
        }
    }

    async fn respond(&'static self, request: &HeaderMap) -> Response {
        let headers = [
            (header::CONTENT_TYPE, self.source.metadata.mimetype()),
            (header::VARY, "accept-encoding"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        let plain: &'static [u8] = &self.source.data;
        let codings = [
            ("br", &self.brotli, brotli as fn(&[u8]) -> Vec<u8>),
            ("gzip", &self.gzip, gzip),
        ];
        let Some((coding, cell, compress)) = codings
            .into_iter()
            .find(|(name, ..)| accepts(request, name))
        else {
            return (headers, plain).into_response();
        };
        let packed = match cell.get() {
            Some(packed) => packed,
            None => tokio::task::spawn_blocking(move || cell.get_or_init(|| compress(plain)))
                .await
                .expect("compressing does not panic"),
        };
        let coding = [(header::CONTENT_ENCODING, HeaderValue::from_static(coding))];
        (headers, coding, packed.as_slice()).into_response()
    }
}

fn accepts(request: &HeaderMap, coding: &str) -> bool {
    let offered = request.get(header::ACCEPT_ENCODING);
    let offered = offered.and_then(|value| value.to_str().ok()).unwrap_or("");
    offered.split(',').any(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
        name.trim() == coding && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}

fn brotli(plain: &[u8]) -> Vec<u8> {
    // Unoptimised, the best quality would hold up a first load for seconds.
    let quality = if cfg!(debug_assertions) { 3 } else { 11 };
    let mut encoder = brotli::CompressorWriter::new(Vec::new(), 4096, quality, 16);
    encoder.write_all(plain).expect("a Vec takes any write");
    encoder.into_inner()
}

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(plain).expect("a Vec takes any write");
    encoder.finish().expect("a Vec takes any write")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_that_start_a_line_are_dropped() {
        let source = "// a\n/**\n * b\n */\n  f(\"//c\", /* d */ 1);\n  /** e */ (g).h();";
        let code = "\n\n\n\nf(\"//c\", /* d */ 1);\n (g).h();";
        assert_eq!(without_comments(source), code);
    }
}
