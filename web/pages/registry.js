/**
 * Every page, by its name in the address. Its module's default export makes its content, and may
 * return a promise; `signal` tells it when it has been left.
 * @type {Record<string, {title: string, admin?: boolean, load: () => Promise<{default: (signal: AbortSignal) => Child[] | Promise<Child[]>}>}>}
 */
export const PAGES = {
  add: { title: "Add a feed", load: () => import("./add.js") },
  import: { title: "Import and export", load: () => import("./import.js") },
  feeds: { title: "Manage feeds", load: () => import("./feeds.js") },
  health: { title: "Feed health", load: () => import("./health.js") },
  rules: { title: "Rules", load: () => import("./rules.js") },
  groups: { title: "Groups", load: () => import("./groups.js") },
  settings: { title: "Settings", load: () => import("./settings.js") },
  apps: { title: "Connect an app", load: () => import("./apps.js") },
  account: { title: "Account", load: () => import("./account.js") },
  users: { title: "Users", admin: true, load: () => import("./users.js") },
};
