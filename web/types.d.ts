// The API's types come from the server's OpenAPI document: `npm run types` generates them.
import type { paths } from "../target/web/api.js";

type Method = "get" | "post" | "put" | "patch" | "delete";
type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : undefined;
type Operations = {
  [Path in keyof paths]: {
    [M in Method]: paths[Path][M] extends { responses: unknown }
      ? { route: `${Uppercase<M>} ${Path}`; operation: paths[Path][M] }
      : never;
  }[Method];
}[keyof paths];
type Operation<R> = Extract<Operations, { route: R }>["operation"];

declare global {
  /** A method and a path, such as "GET /posts/{id}". */
  type Route = Operations["route"];
  type Query<R extends Route> = NonNullable<Operation<R>["parameters"]["query"]>;
  type Payload<R extends Route> = Json<NonNullable<Operation<R>["requestBody"]>>;
  type Reply<R extends Route> = Json<
    Operation<R>["responses"][keyof Operation<R>["responses"] & (200 | 201 | 202 | 204)]
  >;

  type User = Reply<"GET /session">;
  type Post = Reply<"GET /posts/{id}"> & { recommendations?: Recommendation[] };
  /** The same story in another feed. */
  type Twin = NonNullable<Post["duplicates"]>[number];
  type Page = Reply<"GET /posts">;
  type PostQuery = Query<"GET /posts">;
  /** A list shows a selection of posts, or a group's recommendations. */
  type ListQuery = PostQuery & { group?: number };
  type Subscription = Reply<"GET /subscriptions">["subscriptions"][number];
  type SavedSearch = Reply<"POST /searches">;
  type Label = Reply<"GET /labels">["labels"][number];
  type Rule = Reply<"POST /rules">;
  type Group = Reply<"GET /groups/{id}">;
  type Recommendation = Reply<"GET /groups/{id}/recommendations">["recommendations"][number];
  type BulkAction = Reply<"GET /undo">["actions"][number];
  type TreeData = Reply<"GET /folders"> &
    Reply<"GET /subscriptions"> &
    Reply<"GET /searches"> &
    Reply<"GET /labels"> &
    Reply<"GET /groups">;

  /** One place in the tree. A subscription has one for each folder that it is in. */
  interface TreeNode {
    kind: "folder" | "subscription" | "search";
    id: number;
    key: string;
    name: string;
    depth: number;
    parent: TreeNode | null;
    children: TreeNode[];
    /** Every subscription at or below it. */
    subscriptionIds: Set<number>;
    /** On a group's folder, and those below it. */
    group?: Group;
  }

  /** A change to one post, on its way to the server. */
  interface Mark {
    key: string;
    id: number;
    subscriptionId: number;
    field: "read" | "starred";
    value: boolean;
  }

  /** Something to choose in a menu or a message. */
  interface Action {
    label: string;
    run: () => unknown;
    checked?: boolean;
  }

  type Child = Node | string | false | null | undefined;

  /** What the state tells the interface, with each topic's detail. */
  interface Topics {
    /** The event stream has opened. */
    connected: void;
    /** Online or offline. */
    connection: void;
    counts: void;
    cursor: void;
    /** Marks were queued or sent. */
    outbox: void;
    /** The open post. */
    post: void;
    /** The read or starred state of listed posts. */
    marks: void;
    prefs: void;
    refused: { marks: Mark[]; error: unknown };
    route: void;
    /** The server holds something that this tab did not do. */
    news: void;
    timeline: void;
    tree: void;
    unauthorized: void;
    /** A bulk action was made, here or elsewhere. */
    undoable: void;
  }
}
