// A slow, uneven line. A test that passes only when replies are quick or in order fails on it.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline, Transform } from "node:stream";

export async function startLag(target, maxMs) {
  const { hostname, port } = new URL(target);
  const delay = () =>
    new Transform({ transform: (chunk, _, done) => setTimeout(done, Math.random() * maxMs, null, chunk) });
  const upstream = () => connect({ port, host: hostname, allowHalfOpen: true });
  const relay = (socket) => pipeline(socket, delay(), upstream(), delay(), socket, () => {});
  const server = createServer({ allowHalfOpen: true }, relay).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}
