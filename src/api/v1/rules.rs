use axum::{http::StatusCode, response::NoContent};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::State;
use crate::{
    api::{
        auth::Caller,
        extract::{self, Json, Path},
    },
    error::{Error, Result},
    ids::{RuleId, UndoId},
    reader::{arranging, labels, library::Library, marks, query::Query, rules, undo},
    store::{self, rules::Action},
    time::Timestamp,
};

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleAction {
    Read,
    Star,
    Label,
}

#[derive(Serialize, ToSchema)]
pub struct Rule {
    id: RuleId,
    q: String,
    action: RuleAction,
    #[schema(required)]
    label: Option<String>,
    enabled: bool,
    /// Why `q` no longer works, as when its folder has been renamed. Such a rule does not run.
    #[schema(required)]
    problem: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Rules {
    rules: Vec<Rule>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRule {
    q: String,
    action: RuleAction,
    /// A name, for the action `label` only.
    label: Option<String>,
    /// True if left out.
    enabled: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleEdit {
    q: Option<String>,
    action: Option<RuleAction>,
    label: Option<String>,
    enabled: Option<bool>,
}

/// List rules, oldest first
#[utoipa::path(get, path = "/rules", responses((status = OK, body = Rules)))]
pub async fn list_rules(app: State, caller: Caller) -> Result<Json<Rules>> {
    let view = app.reader.view(caller.user.id, |conn, library| {
        let stored = store::rules::list(conn, library.user)?.into_iter();
        let rules = stored
            .map(|(id, rule)| Rule::new(library, id, rule))
            .collect();
        Ok(Json(Rules { rules }))
    });
    view.await
}

/// Make a rule for new posts
#[utoipa::path(post, path = "/rules", request_body = NewRule, responses((status = CREATED, body = Rule)))]
pub async fn create_rule(
    app: State,
    caller: Caller,
    Json(body): Json<NewRule>,
) -> Result<(StatusCode, Json<Rule>)> {
    let rule = store::rules::Rule {
        query: body.q,
        action: body.action.with(body.label.as_deref())?,
        enabled: body.enabled.unwrap_or(true),
    };
    let write = app.reader.mark(caller.user.id, |conn, library| {
        let id = arranging(conn, library.user, |conn| {
            rules::create(conn, library, &rule)
        })?;
        Ok(Rule::new(library, id, rule))
    });
    Ok((StatusCode::CREATED, Json(write.await?)))
}

/// Change a rule
#[utoipa::path(patch, path = "/rules/{id}", params(("id" = RuleId, Path)), request_body = RuleEdit, responses((status = OK, body = Rule)))]
pub async fn edit_rule(
    app: State,
    caller: Caller,
    Path(id): Path<RuleId>,
    Json(body): Json<RuleEdit>,
) -> Result<Json<Rule>> {
    let write = app.reader.mark(caller.user.id, |conn, library| {
        let old = rules::get(conn, library.user, id)?;
        let (old_action, old_label) = RuleAction::of(old.action);
        let action = body.action.unwrap_or(old_action);
        let old_label = old_label.filter(|_| matches!(action, RuleAction::Label));
        let rule = store::rules::Rule {
            query: body.q.unwrap_or(old.query),
            action: action.with(body.label.or(old_label).as_deref())?,
            enabled: body.enabled.unwrap_or(old.enabled),
        };
        arranging(conn, library.user, |conn| {
            rules::replace(conn, library, id, &rule)
        })?;
        Ok(Json(Rule::new(library, id, rule)))
    });
    write.await
}

/// Delete a rule. What it has done stays
#[utoipa::path(delete, path = "/rules/{id}", params(("id" = RuleId, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_rule(app: State, caller: Caller, Path(id): Path<RuleId>) -> Result<NoContent> {
    let user = caller.user.id;
    app.reader
        .arrange(user, |conn| rules::delete(conn, user, id))
        .await?;
    Ok(NoContent)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Draft {
    q: String,
}

#[derive(Serialize, ToSchema)]
pub struct RulePreview {
    total: u64,
    unread: u64,
}

/// Count the existing posts that a query matches
///
/// `GET /posts` with the same `q` lists them.
#[utoipa::path(get, path = "/rules/preview", params(Draft), responses((status = OK, body = RulePreview)))]
pub async fn preview_rule(
    app: State,
    caller: Caller,
    extract::Query(draft): extract::Query<Draft>,
) -> Result<Json<RulePreview>> {
    let view = app.reader.view(caller.user.id, |conn, library| {
        let (mut total, mut unread) = (0, 0);
        for matched in rules::matches(conn, library, &draft.q)? {
            total += matched.seqs.len();
            unread += matched.seqs.intersection_len(&matched.subscription.unread);
        }
        Ok(Json(RulePreview { total, unread }))
    });
    view.await
}

#[derive(Serialize, ToSchema)]
pub struct RuleApplied {
    /// How many posts were not as the rule leaves them.
    changed: u64,
    undo: UndoId,
}

/// Apply a rule to existing posts, enabled or not
#[utoipa::path(post, path = "/rules/{id}/apply", params(("id" = RuleId, Path)), responses((status = OK, body = RuleApplied)))]
pub async fn apply_rule(
    app: State,
    caller: Caller,
    Path(id): Path<RuleId>,
) -> Result<Json<RuleApplied>> {
    let user = caller.user.id;
    let search = app.reader.view(user, |conn, library| {
        let rule = rules::get(conn, user, id)?;
        Ok((
            rule.action,
            marks::targets(rules::matches(conn, library, &rule.query)?),
        ))
    });
    let (action, targets) = search.await?;
    let write = app.store.write(|conn| {
        let (changed, id) = rules::apply(conn, user, &action, targets, Timestamp::now())?;
        let undo = undo::credit(conn, id, caller.credential)?;
        Ok(Json(RuleApplied { changed, undo }))
    });
    write.await
}

impl Rule {
    fn new(library: &Library, id: RuleId, rule: store::rules::Rule) -> Self {
        let (action, label) = RuleAction::of(rule.action);
        Self {
            id,
            problem: Query::problem(&rule.query, library),
            q: rule.query,
            action,
            label,
            enabled: rule.enabled,
        }
    }
}

impl RuleAction {
    fn with(self, label: Option<&str>) -> Result<Action> {
        match (self, label) {
            (Self::Read, None) => Ok(Action::Read),
            (Self::Star, None) => Ok(Action::Star),
            (Self::Label, Some(name)) => Ok(Action::Label(labels::check_name(name)?.to_owned())),
            _ => Err(Error::Invalid(
                "The action `label` needs a `label`, and no other action takes one.".into(),
            )),
        }
    }

    fn of(action: Action) -> (Self, Option<String>) {
        match action {
            Action::Read => (Self::Read, None),
            Action::Star => (Self::Star, None),
            Action::Label(name) => (Self::Label, Some(name)),
        }
    }
}
