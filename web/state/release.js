// Installs the service worker, and moves a running tab to a new release when that disturbs nothing.
import { on } from "./bus.js";
import { route } from "./route.js";

export async function followReleases() {
  // Browsers offer service workers only over HTTPS and on localhost.
  const workers = navigator.serviceWorker;
  if (!workers) return;
  workers.oncontrollerchange = async () => {
    if (await caches.match(import.meta.url)) return;
    const playing = () => [...document.querySelectorAll("audio")].some(({ paused }) => !paused);
    on("route", () => route.post || playing() || location.reload());
  };
  const registration = await workers.register("service-worker.js");
  // A release restarts the server, which every open tab notices as a lost connection.
  const check = () => registration.update().catch(() => {});
  on("connection", check);
  document.addEventListener("visibilitychange", check);
}
