// The real binary, on a database of its own.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startLag } from "./lag.js";

export const PASSWORD = "correct horse";
const LAG_MS = Number(process.env.LAG_MS);
const DEBUG_BUILD = fileURLToPath(new URL("../../../target/debug/roarfeed", import.meta.url));

export class Server {
  output = "";

  static async start({ binary = process.env.ROARFEED_BINARY ?? DEBUG_BUILD, args = [] } = {}) {
    const server = new Server();
    server.binary = binary;
    server.directory = await mkdtemp(join(tmpdir(), "roarfeed-"));
    server.env = {
      ROARFEED_DATABASE: join(server.directory, "roarfeed.db"),
      ROARFEED_LISTEN: "127.0.0.1:0",
      ROARFEED_ALLOW_NETWORKS: "127.0.0.0/8",
    };
    server.process = spawn(binary, ["serve", ...args], { env: server.env });
    await once(server.process, "spawn");
    for (const stream of [server.process.stdout, server.process.stderr])
      stream.on("data", (text) => (server.output += text));
    server.direct = await server.printed(/Listening on (\S+)\n/);
    server.url = LAG_MS ? await startLag(server.direct, LAG_MS) : server.direct;
    return server;
  }

  /** Waits for the server to print something, and gives the pattern's group. */
  async printed(pattern) {
    while (!pattern.test(this.output)) {
      if (this.process.exitCode !== null) throw new Error(`The server stopped:\n${this.output}`);
      await pause(10);
    }
    return this.output.match(pattern)[1];
  }

  /** Runs a command in a process of its own, beside the server. */
  async cli(args, input = "") {
    const run = promisify(execFile)(this.binary, args, { env: this.env });
    run.child.stdin.end(input);
    return (await run).stdout.trim();
  }

  /** Makes an account, and gives an API client that stands for another of its devices. */
  async addUser(name, ...flags) {
    await this.cli(["user", "add", name, "--password-stdin", ...flags], `${PASSWORD}\n`);
    const token = await this.cli(["token", "create", "--user", name]);
    const api = async (route, body) => {
      const [method, path] = route.split(" ");
      const response = await fetch(`${this.direct}api/v1${path}`, {
        method,
        headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
        body: typeof body === "string" ? body : JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${route}: ${text}`);
      return text && JSON.parse(text);
    };
    const titles = async (query) => (await api(`GET /posts?${query}`)).posts.map(({ title }) => title);
    return { name, api, titles };
  }

  async stop() {
    if (this.process.kill("SIGKILL")) await once(this.process, "exit");
    await rm(this.directory, { recursive: true, maxRetries: 5 });
  }
}

/** Gives a browser context the user's cookie. */
export async function logIn(context, url, { name }) {
  const response = await context.request.post(`${url}api/v1/session`, {
    headers: { "X-Requested-With": "roarfeed" },
    data: { name, password: PASSWORD },
  });
  if (!response.ok()) throw new Error(await response.text());
}
