import { api, connection, ignoreUnreachable, Problem } from "./api.js";
import { on } from "./bus.js";
import { destroy, transact } from "./database.js";
import { onRemembered, recall, remember } from "./local.js";
import { flush, waiting } from "./outbox.js";
import { setPrefs } from "./prefs.js";

/** @type {User} */
export let user;
let leaving = false;

/**
 * Finds out who is reading. A remembered user is trusted until a request fails, which saves a
 * round trip and works offline.
 * @param {() => Promise<User>} logIn
 */
export async function startSession(logIn) {
  onRemembered("user", () => leaving || recall("user")?.id === user?.id || restart());
  const remembered = recall("user");
  setUser(remembered ?? (await api("GET /session").catch((error) => whenLoggedOut(error, logIn))));
  if (remembered) api("GET /session").then(setUser, ignoreUnreachable);
}

export async function logOut() {
  await flush();
  if (waiting()) throw new Error("Some changes have not reached the server. Log out when they have.");
  leaving = true;
  await api("DELETE /session").catch((error) => {
    leaving = false;
    throw error;
  });
  setPrefs({ collapsed: [] });
  await destroy().catch(console.warn);
  leave();
}

// The login ended elsewhere. The posts go; unsent marks wait for this user's next login.
on("unauthorized", async () => {
  if (leaving) return;
  leaving = true;
  await transact(({ posts, values }) => [posts.clear(), values.clear()]).catch(console.warn);
  leave();
});

/** @param {unknown} error @param {() => Promise<User>} logIn */
function whenLoggedOut(error, logIn) {
  if (error instanceof Problem && error.status === 401) return logIn();
  throw error;
}

/** @param {User} current */
function setUser(current) {
  user = current;
  connection.userId = user.id;
  if (!leaving) remember("user", user);
}

function leave() {
  if (recall("user")?.id === user.id) remember("user", null);
  remember("offered", null);
  restart();
}

/** The address goes too: the next user would otherwise open this one's post, and so mark it read. */
function restart() {
  history.replaceState(null, "", "#/");
  location.reload();
}
