// Sites with feeds, on loopback.
import { listen } from "./loopback.js";

const HOUR_MS = 3_600_000;
const START = Date.now();

const escape = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** "Name 1" is the newest, and each is an hour older than the last. */
export const numbered = (name, length, hoursAgo = 1) =>
  Array.from({ length }, (_, n) => ({ title: `${name} ${n + 1}`, hoursAgo: hoursAgo + n }));

export async function startPublisher() {
  const files = new Map();
  const requests = [];
  const { url, stop } = await listen((request, response) => {
    requests.push(request);
    const file = files.get(request.url.slice(1));
    response.writeHead(file ? 200 : 404, { "Content-Type": file?.type ?? "text/plain" }).end(file?.body);
  });

  const serve = (path, type, body) => {
    files.set(path, { type, body });
    return url + path;
  };
  /** Publishes a feed, or replaces it, and gives its address. */
  const feed = (title, posts, path = `${encodeURIComponent(title)}.json`) => {
    const items = posts.map(
      ({ title, hoursAgo = 0, content = `<p>The text of ${escape(title)}.</p>`, ...rest }) => ({
        id: `${path} ${title}`,
        url: `${url}posts/${encodeURIComponent(title)}`,
        title,
        content_html: content,
        date_published: new Date(START - hoursAgo * HOUR_MS).toISOString(),
        ...rest,
      }),
    );
    const document = { version: "https://jsonfeed.org/version/1.1", title, home_page_url: url, items };
    return serve(path, "application/feed+json", JSON.stringify(document));
  };
  return { url, stop, serve, feed, requests };
}

/** From `{folder: {title: address}}`, nested at will. */
export function opml(tree) {
  const outlines = (level) =>
    Object.entries(level)
      .map(([name, value]) =>
        typeof value === "string"
          ? `<outline text="${escape(name)}" type="rss" xmlUrl="${escape(value)}"/>`
          : `<outline text="${escape(name)}">\n${outlines(value)}\n</outline>`,
      )
      .join("\n");
  return `<opml version="2.0"><body>\n${outlines(tree)}\n</body></opml>`;
}

/** A minute of silence, as a WAV file. */
export function silence() {
  const [rate, length] = [8000, 8000 * 60];
  const file = Buffer.alloc(44 + length, 128);
  file.write("RIFF....WAVEfmt ....................data");
  for (const [at, value] of Object.entries({
    4: 36 + length,
    16: 16,
    20: 0x10001,
    24: rate,
    28: rate,
    32: 0x80001,
    40: length,
  })) {
    file.writeUInt32LE(value, Number(at));
  }
  return file;
}
