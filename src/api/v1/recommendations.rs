use axum::{http::StatusCode, response::NoContent};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{State, posts::Post};
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path, Query},
    },
    error::Result,
    ids::{GroupId, PostId, RecommendationId},
    reader::{groups::recommendations, posts},
    store::{Connection, texts::Detail},
    time::Timestamp,
};

const PAGE: usize = 50;

#[derive(Serialize, ToSchema)]
pub struct Recommendation {
    id: RecommendationId,
    /// The member's name.
    by: String,
    /// Plain text.
    note: String,
    at: Timestamp,
    unread: bool,
    /// With its content.
    post: Post,
}

#[derive(Serialize, ToSchema)]
pub struct Recommendations {
    recommendations: Vec<Recommendation>,
    /// The `cursor` of the next page. Null on the last.
    #[schema(required)]
    next: Option<RecommendationId>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    cursor: Option<RecommendationId>,
}

/// List a group's recommendations, latest first
#[utoipa::path(get, path = "/groups/{id}/recommendations", params(("id" = GroupId, Path), Paging), responses((status = OK, body = Recommendations)))]
pub async fn list_recommendations(
    app: State,
    caller: Caller,
    Path(group): Path<GroupId>,
    Query(paging): Query<Paging>,
) -> Result<Json<Recommendations>> {
    let view = app.reader.view(caller.user.id, |conn, library| {
        let mut found =
            recommendations::list(conn, library, group, paging.cursor, PAGE as u32 + 1)?;
        let next = (found.len() > PAGE).then(|| found[PAGE - 1].row.id);
        found.truncate(PAGE);
        let texts = posts::with_texts(
            conn,
            &app.reader.texts,
            found.iter().map(|each| each.post).collect(),
            Detail::Both,
        )?;
        let recommendations =
            found
                .into_iter()
                .zip(texts)
                .map(|(each, (post, text))| Recommendation {
                    id: each.row.id,
                    by: each.row.user_name,
                    note: each.row.note,
                    at: each.row.at,
                    unread: each.unread,
                    post: Post::new(library, post, text),
                });
        Ok(Json(Recommendations {
            recommendations: recommendations.collect(),
            next,
        }))
    });
    view.await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRecommendation {
    post_id: PostId,
    #[schema(max_length = 500)]
    note: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Recommended {
    id: RecommendationId,
}

/// Recommend a post from the group's folder
#[utoipa::path(post, path = "/groups/{id}/recommendations", params(("id" = GroupId, Path)), request_body = NewRecommendation, responses((status = CREATED, body = Recommended)))]
pub async fn recommend(
    app: State,
    caller: Caller,
    Path(group): Path<GroupId>,
    Json(new): Json<NewRecommendation>,
) -> Result<(StatusCode, Json<Recommended>)> {
    let (user, note) = (caller.user.id, new.note.unwrap_or_default());
    let add = |conn: &Connection| {
        recommendations::add(conn, user, group, new.post_id, &note, Timestamp::now())
    };
    Ok((
        StatusCode::CREATED,
        Json(Recommended {
            id: app.reader.arrange(user, add).await?,
        }),
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RecommendationsRead {
    /// Spares those with a higher id.
    up_to: Option<RecommendationId>,
}

/// Mark a group's recommendations read
#[utoipa::path(post, path = "/groups/{id}/recommendations/mark-read", params(("id" = GroupId, Path)), request_body = RecommendationsRead, responses((status = NO_CONTENT)))]
pub async fn read_recommendations(
    app: State,
    caller: Caller,
    Path(group): Path<GroupId>,
    Json(body): Json<RecommendationsRead>,
) -> Result<NoContent> {
    let user = caller.user.id;
    app.reader
        .arrange(user, |conn| {
            recommendations::mark_read(conn, user, group, body.up_to)
        })
        .await
        .map(|()| NoContent)
}

/// Withdraw a recommendation
#[utoipa::path(delete, path = "/groups/{id}/recommendations/{recommendation}", params(("id" = GroupId, Path), ("recommendation" = RecommendationId, Path)), responses((status = NO_CONTENT)))]
pub async fn withdraw_recommendation(
    app: State,
    caller: Caller,
    Path((group, id)): Path<(GroupId, RecommendationId)>,
) -> Result<NoContent> {
    let user = caller.user.id;
    app.reader
        .arrange(user, |conn| {
            recommendations::withdraw(conn, user, group, id)
        })
        .await
        .map(|()| NoContent)
}
