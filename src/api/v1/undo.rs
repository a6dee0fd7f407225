use serde::Serialize;
use utoipa::ToSchema;

use super::State;
use crate::{
    api::{auth::Caller, extract::Json},
    error::Result,
    reader::undo,
    store::undos::Action,
    time::Timestamp,
};

#[derive(Serialize, ToSchema)]
pub struct Actions {
    /// Latest first.
    actions: Vec<Action>,
}

/// List the actions that can be undone, whichever browser or app made them
#[utoipa::path(get, path = "/undo", responses((status = OK, body = Actions)))]
pub async fn list_actions(app: State, caller: Caller) -> Result<Json<Actions>> {
    let actions = app
        .store
        .read(|conn| undo::list(conn, caller.user.id, Timestamp::now()));
    Ok(Json(Actions {
        actions: actions.await?,
    }))
}
