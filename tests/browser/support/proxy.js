// A reverse proxy that serves Roarfeed under a sub-path. It can also cut the line, which reaches
// service workers and open streams alike, and pass the reader off as a later release.
import { request as send } from "node:http";
import { text } from "node:stream/consumers";
import { listen } from "./loopback.js";

const PREFIX = "tools/reader/";

export async function startProxy(target) {
  const [, release] = (await (await fetch(target)).text()).match(/assets\/(\w+)/);
  const state = { down: false, release, strays: [] };

  const { url, server, stop } = await listen((request, response) => {
    if (state.down) return request.socket.destroy();
    if (!request.url.startsWith(`/${PREFIX}`)) {
      state.strays.push(request.url);
      return response.writeHead(404).end();
    }
    const path = request.url.slice(PREFIX.length + 1);
    const renamed = state.release !== release && !/^(api|assets)\//.test(path);
    const headers = renamed ? {} : request.headers;
    const upstream = send(
      target + path.replace(state.release, release),
      { method: request.method, headers },
      async (reply) => {
        if (!renamed)
          return reply.on("error", () => {}).pipe(response.writeHead(reply.statusCode, reply.headers));
        const body = (await text(reply)).replaceAll(release, state.release);
        response.writeHead(200, { "Content-Type": reply.headers["content-type"] }).end(body);
      },
    );
    upstream.on("error", () => response.destroy());
    response.on("close", () => upstream.destroy());
    request.pipe(upstream);
  });

  return {
    url: url + PREFIX,
    strays: state.strays,
    stop,
    cut() {
      state.down = true;
      server.closeAllConnections();
    },
    mend: () => (state.down = false),
    release: (name) => (state.release = name),
  };
}
