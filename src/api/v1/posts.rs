use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::State;
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Query},
    },
    error::{Error, Result},
    html::Html,
    ids::{PostId, SubscriptionId},
    reader::{
        duplicates::Twin,
        library::Library,
        posts,
        query::highlight::Highlights,
        selection::{Selection, Status},
        timeline::{self, Order},
    },
    store::{
        full_texts,
        texts::{Detail, Text},
    },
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
    /// True when `content` is the text of the post's own page.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    full_text: Option<bool>,
    /// Why `content` is the feed's text, though the page's was wanted. In plain words.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    full_text_error: Option<String>,
    /// With `fold`: the same story in the user's other feeds, if any has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    duplicates: Option<Vec<Duplicate>>,
    /// On a single post: the text that was starred or labelled, if the publisher has edited it since.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub(super) saved: Option<SavedText>,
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
    pub(super) title: String,
    pub(super) content: String,
}

#[derive(Serialize, ToSchema)]
pub struct Duplicate {
    id: PostId,
    subscription_id: SubscriptionId,
    #[schema(required)]
    url: Option<String>,
    read: bool,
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
    /// Shows a story once, however many of the user's feeds have it.
    fold: Option<bool>,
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
        fold: (paging.fold == Some(true)).then_some(&app.reader.stories),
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
            Detail::Both
        } else {
            Detail::Excerpt
        };
        let describe = |(post, mut text): (posts::Post, Text)| {
            let highlights = query.as_ref().map(|query| Highlights::new(query, &text));
            text.content.take_if(|_| !content);
            let mut described = Post {
                highlights,
                ..Post::new(library, post, text)
            };
            described.name_twins(page.twins.get(&post.id).map_or(&[], Vec::as_slice));
            if content && post.subscription.full_text {
                described.tell_of_full_text(full_texts::state(conn, post.row.id)?);
            }
            Ok(described)
        };
        let posts = posts::with_texts(conn, &app.reader.texts, page.posts, detail)?
            .map(describe)
            .collect::<Result<_>>()?;
        Ok(Json(Page {
            posts,
            next: page.next,
            up_to: page.up_to,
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
            subscription_id: subscription.shown_as,
            feed_title: (!subscription.active).then(|| subscription.title()),
            title: text.title,
            url: text.url,
            author: text.author,
            published: post.row.published,
            excerpt: text.excerpt.unwrap_or_default(),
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
            full_text: None,
            full_text_error: None,
            duplicates: None,
            saved: None,
            highlights: None,
        }
    }

    pub(super) fn name_twins(&mut self, twins: &[Twin]) {
        let duplicate = |Twin { post, url }: &Twin| Duplicate {
            id: post.id,
            subscription_id: post.subscription.shown_as,
            url: url.clone(),
            read: post.is_read(),
        };
        self.duplicates = (!twins.is_empty()).then(|| twins.iter().map(duplicate).collect());
    }

    pub(super) fn tell_of_full_text(&mut self, state: Option<Result<(), String>>) {
        self.full_text = (state == Some(Ok(()))).then_some(true);
        self.full_text_error = state.and_then(Result::err);
    }
}
