//! Roarfeed's own API. Each route is registered together with its OpenAPI entry.

mod credentials;
mod document;
mod events;
mod folders;
mod groups;
mod if_match;
mod labels;
mod marks;
mod moving;
mod opml;
mod polling;
mod post;
mod posts;
mod recommendations;
mod rules;
mod searches;
mod session;
mod subscriptions;
mod undo;
mod users;

use std::sync::Arc;

use axum::{Router, middleware::from_fn};
use utoipa_axum::{router::OpenApiRouter, routes};

pub use self::document::DOCUMENT;
pub(super) use self::polling::icon_of;
use crate::app::App;

type State = axum::extract::State<Arc<App>>;

pub fn routes() -> Router<Arc<App>> {
    Router::from(documented_routes()).route_layer(from_fn(document::refuse_unknown_parameters))
}

fn documented_routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::with_openapi(document::outline())
        .routes(routes!(marks::counts))
        .routes(routes!(folders::list_folders, folders::create_folder))
        .routes(routes!(folders::edit_folder, folders::delete_folder))
        .routes(routes!(subscriptions::list_subscriptions))
        .routes(routes!(
            subscriptions::edit_subscription,
            subscriptions::unsubscribe
        ))
        .routes(routes!(subscriptions::position_subscription))
        .routes(routes!(subscriptions::move_subscriptions))
        .routes(routes!(subscriptions::unsubscribe_many))
        .routes(routes!(subscriptions::activity))
        .routes(routes!(polling::subscribe))
        .routes(routes!(polling::discover))
        .routes(routes!(polling::refresh))
        .routes(routes!(polling::icon))
        .routes(routes!(posts::list_posts))
        .routes(routes!(post::get_post))
        .routes(routes!(post::fetch_full_text))
        .routes(routes!(marks::get_states, marks::set_state))
        .routes(routes!(marks::mark_read))
        .routes(routes!(undo::list_actions))
        .routes(routes!(marks::undo))
        .routes(routes!(labels::list_labels))
        .routes(routes!(labels::rename_label, labels::delete_label))
        .routes(routes!(groups::list_groups, groups::create_group))
        .routes(routes!(
            groups::get_group,
            groups::edit_group,
            groups::delete_group
        ))
        .routes(routes!(groups::put_member, groups::remove_member))
        .routes(routes!(groups::join_group))
        .routes(routes!(
            recommendations::list_recommendations,
            recommendations::recommend
        ))
        .routes(routes!(recommendations::read_recommendations))
        .routes(routes!(recommendations::withdraw_recommendation))
        .routes(routes!(searches::list_searches, searches::create_search))
        .routes(routes!(searches::edit_search, searches::delete_search))
        .routes(routes!(rules::list_rules, rules::create_rule))
        .routes(routes!(rules::edit_rule, rules::delete_rule))
        .routes(routes!(rules::preview_rule))
        .routes(routes!(rules::apply_rule))
        .merge(opml::routes())
        .routes(routes!(moving::latest_import, moving::import_file))
        .routes(routes!(moving::import_account))
        .routes(routes!(moving::export_everything))
        .routes(routes!(events::events))
        .routes(routes!(session::setup_status, session::set_up))
        .routes(routes!(
            session::current_user,
            session::log_in,
            session::log_out
        ))
        .routes(routes!(session::change_password))
        .routes(routes!(credentials::list_sessions))
        .routes(routes!(credentials::end_session))
        .routes(routes!(credentials::list_tokens, credentials::create_token))
        .routes(routes!(credentials::revoke_token))
        .routes(routes!(users::list_users, users::add_user))
        .routes(routes!(users::edit_user, users::remove_user))
        .routes(routes!(document::openapi))
}
