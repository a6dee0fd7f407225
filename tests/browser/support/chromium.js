import { execSync } from "node:child_process";

export const launchOptions = {
  executablePath:
    process.env.CHROMIUM ?? execSync("command -v chromium || command -v chromium-browser").toString().trim(),
  // Nothing but loopback resolves, addresses included: for pages, workers and the browser itself.
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-quic"],
};
