// Installs the service worker, and moves a running tab to a new release when that disturbs nothing.
import { on } from "./bus.js";
import { route } from "./route.js";

export async function followReleases() {
  // Browsers offer service workers only over HTTPS and on localhost.
  const workers = navigator.serviceWorker;
  if (!workers) return;
  workers.onmessage = ({ data: release }) => {
    if (import.meta.url.includes(`/${release}/`)) return;
    const playing = () => [...document.querySelectorAll("audio")].some(({ paused }) => !paused);
    on("route", () => route.post || playing() || location.reload());
  };
  await workers.register("service-worker.js");
  const registration = await workers.ready;
  // A release restarts the server, so every open tab connects anew.
  const check = () => registration.update().catch(() => {});
  on("connected", check);
  document.addEventListener("visibilitychange", check);
}
