// A group's recommendations, as a page of posts.
import { api } from "./api.js";

/** The list that last asked, what it has been given, and which of those were unread then. */
let known = { list: {}, entries: /** @type {Recommendation[]} */ ([]) };

/**
 * They count as read once they are listed, and stay marked as new until the list is left.
 * @param {object} list
 * @param {number} id the group
 * @param {string | null | undefined} cursor
 */
export async function recommendedPage(list, id, cursor) {
  const query = { cursor: cursor ? Number(cursor) : undefined };
  const { recommendations, next } = await api("GET /groups/{id}/recommendations", { id, query });
  if (!cursor && recommendations.some(({ unread }) => unread)) {
    await api("POST /groups/{id}/recommendations/mark-read", { id, body: { up_to: recommendations[0].id } });
  }
  const earlier = known.list === list ? known.entries : [];
  const isNew = new Set(earlier.filter(({ unread }) => unread).map(({ id }) => id));
  const entries = recommendations.map((entry) => ({ ...entry, unread: entry.unread || isNew.has(entry.id) }));
  known = { list, entries: cursor ? [...earlier, ...entries] : entries };

  // Several members can recommend one post.
  const byPost = Map.groupBy(known.entries, ({ post }) => post.id);
  /** @type {Post[]} */
  const posts = [...byPost.values()].map((all) => ({ ...all[0].post, recommendations: all }));
  return { posts, next: next ? String(next) : null, up_to: 0 };
}
