use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::State;
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path, Query},
    },
    error::{Error, Result},
    html::Html,
    ids::{PostId, SubscriptionId},
    reader::{
        library::Library,
        posts,
        query::highlight::Highlights,
        selection::{Selection, Status},
        timeline::{self, Order},
    },
    store::texts::{self, Detail, Text},
    time::Timestamp,
};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;

#[derive(Serialize, ToSchema)]
pub struct Post {
    id: PostId,
    subscription_id: SubscriptionId,
    /// Only on a starred or labelled post of a feed that is no longer followed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    feed_title: Option<String>,
    /// Plain text.
    title: String,
    #[schema(required)]
    url: Option<String>,
    #[schema(required)]
    author: Option<String>,
    published: Timestamp,
    /// Plain text.
    excerpt: String,
    #[schema(required)]
    thumbnail: Option<String>,
    read: bool,
    starred: bool,
    labels: Vec<String>,
    enclosures: Vec<Enclosure>,
    /// Sanitised HTML.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, nullable = false)]
    content: Option<Html>,
    /// On a single post: the text that was starred or labelled, if the publisher has edited it since.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    saved: Option<SavedText>,
    /// With `q` and `highlight`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    highlights: Option<Highlights>,
}

#[derive(Serialize, ToSchema)]
pub struct Enclosure {
    url: String,
    r#type: String,
}

#[derive(Serialize, ToSchema)]
pub struct SavedText {
    title: String,
    content: String,
}

#[derive(Serialize, ToSchema)]
pub struct Page {
    posts: Vec<Post>,
    /// The `cursor` of the next page. Null on the last.
    #[schema(required)]
    next: Option<String>,
    /// Give this to `mark-read`, and it spares whatever arrived after the first page.
    up_to: PostId,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    status: Option<Status>,
    order: Option<Order>,
    /// The same seed gives the same `random` order.
    seed: Option<u64>,
    #[param(default = 50, minimum = 1, maximum = 200)]
    limit: Option<usize>,
    cursor: Option<String>,
    /// Includes the bodies.
    content: Option<bool>,
    /// Says where the words of `q` stand in each post.
    highlight: Option<bool>,
}

/// List a page of a timeline
#[utoipa::path(get, path = "/posts", params(Selection, Paging), responses((status = OK, body = Page)))]
pub async fn list_posts(
    app: State,
    caller: Caller,
    Query(selection): Query<Selection>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page>> {
    let request = timeline::Request {
        selection: &selection,
        status: paging.status.unwrap_or_default(),
        order: paging.order.unwrap_or_default(),
        seed: paging.seed.unwrap_or_else(|| fastrand::u64(..)),
        limit: paging.limit.unwrap_or(DEFAULT_LIMIT),
        cursor: paging.cursor.as_deref(),
        now: Timestamp::now(),
        dates: &app.reader.dates,
    };
    if !(1..=MAX_LIMIT).contains(&request.limit) {
        return Err(Error::Invalid(format!(
            "`limit` must be from 1 to {MAX_LIMIT}."
        )));
    }
    let (content, highlight) = (paging.content == Some(true), paging.highlight == Some(true));
    let view = app.reader.view(caller.user.id, |conn, library| {
        let page = timeline::page(conn, library, &request)?;
        let query = if highlight {
            selection.query(library)?
        } else {
            None
        };
        let detail = if content || query.is_some() {
            Detail::Content
        } else {
            Detail::Excerpt
        };
        let describe = |(post, mut text): (_, Text)| {
            let highlights = query.as_ref().map(|query| Highlights::new(query, &text));
            text.content.take_if(|_| !content);
            Post {
                highlights,
                ..Post::new(library, post, text)
            }
        };
        let posts = posts::with_texts(conn, &app.reader.texts, page.posts, detail)?
            .map(describe)
            .collect();
        Ok(Json(Page {
            posts,
            next: page.next,
            up_to: page.up_to,
        }))
    });
    view.await
}

/// Get a post, with its content
#[utoipa::path(get, path = "/posts/{id}", params(("id" = PostId, Path)), responses((status = OK, body = Post)))]
pub async fn get_post(app: State, caller: Caller, Path(id): Path<PostId>) -> Result<Json<Post>> {
    let view = app.reader.view(caller.user.id, |conn, library| {
        let found = posts::with_ids(conn, library, &[id])?;
        let (post, text) = posts::with_texts(conn, &app.reader.texts, found, Detail::Content)?
            .next()
            .ok_or(Error::NotFound("post"))?;
        let saved = texts::saved(conn, post.subscription.id, post.row.id)?;
        let saved = saved.map(|(title, content)| SavedText { title, content });
        Ok(Json(Post {
            saved,
            ..Post::new(library, post, text)
        }))
    });
    view.await
}

impl Post {
    pub(super) fn new(library: &Library, post: posts::Post, text: Text) -> Self {
        let subscription = post.subscription;
        let enclosures = text.enclosures.into_iter();
        Self {
            id: post.id,
            subscription_id: subscription.id,
            feed_title: (!subscription.active).then(|| subscription.title()),
            title: text.title,
            url: text.url,
            author: text.author,
            published: post.row.published,
            excerpt: text.excerpt,
            thumbnail: text.thumbnail,
            read: post.is_read(),
            starred: post.is_starred(),
            labels: post.labels(library),
            enclosures: enclosures
                .map(|file| Enclosure {
                    url: file.url,
                    r#type: file.media_type,
                })
                .collect(),
            content: text.content,
            saved: None,
            highlights: None,
        }
    }
}
