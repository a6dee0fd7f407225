//! Rules: a query, and what to do with the new posts that match it.

pub mod intake;

use std::borrow::Cow;

use super::{
    labels,
    library::Library,
    marks::{self, Targets},
    query::Query,
    search,
    selection::{Matched, Selection, Status},
    undo::{self, Step},
};
use crate::{
    error::{Error, Result},
    ids::{PostId, RuleId, UndoId, UserId},
    store::{
        Connection,
        journal::{Change, Entry},
        rules::{self, Action, Rule},
        subscriptions,
        undos::ActionKind,
    },
    time::Timestamp,
};

const MAX_RULES: u32 = 500;

pub fn get(conn: &Connection, user: UserId, id: RuleId) -> Result<Rule> {
    let mut rules = rules::list(conn, user)?.into_iter();
    let found = rules.find_map(|(each, rule)| (each == id).then_some(rule));
    found.ok_or(Error::NotFound("rule"))
}

pub fn create(conn: &Connection, library: &Library, rule: &Rule) -> Result<RuleId> {
    Query::parse(&rule.query, library)?;
    keep(conn, library.user, rule)
}

/// Adds a rule whether or not its query works.
pub fn keep(conn: &Connection, user: UserId, rule: &Rule) -> Result<RuleId> {
    if rules::count(conn, user)? >= MAX_RULES {
        return Err(Error::Invalid(format!(
            "You can have at most {MAX_RULES} rules."
        )));
    }
    Ok(rules::insert(conn, user, rule)?)
}

/// A query that has become faulty does not keep the rest of its rule from being changed.
pub fn replace(conn: &Connection, library: &Library, id: RuleId, rule: &Rule) -> Result<()> {
    if get(conn, library.user, id)?.query != rule.query {
        Query::parse(&rule.query, library)?;
    }
    Ok(rules::update(conn, library.user, id, rule)?)
}

pub fn delete(conn: &Connection, user: UserId, id: RuleId) -> Result<()> {
    let deleted = rules::delete(conn, user, id)?;
    deleted.then_some(()).ok_or(Error::NotFound("rule"))
}

/// The existing posts that a rule with this query matches.
pub fn matches<'a>(
    conn: &Connection,
    library: &'a Library,
    query: &str,
) -> Result<Vec<Matched<'a>>> {
    // A blank `q` would select everything.
    Query::parse(query, library)?;
    let selection = Selection {
        q: Some(query.to_owned()),
        ..Selection::default()
    };
    selection.matches(conn, library, Status::All)
}

/// Takes an action on existing posts. Returns how many it changed.
pub fn apply(
    conn: &Connection,
    user: UserId,
    action: &Action,
    targets: Targets,
    now: Timestamp,
) -> Result<(u64, UndoId)> {
    let entries = act(conn, user, action, targets, now)?;
    let step = entries.first().map(|entry| Step::Unmark {
        version: entry.version,
    });
    let changed = entries.iter().map(|entry| entry.seqs.len()).sum();
    let kind = step.as_ref().map(|_| ActionKind::ApplyRule);
    Ok((
        changed,
        undo::record_as(conn, user, kind, step.as_slice(), now)?,
    ))
}

/// Runs rules on the backlogs that have been given out since the id `before`: posts that the server
/// already held, and that are new only to one user.
pub(super) fn run_on_backlogs(conn: &Connection, before: PostId) -> Result<()> {
    for user in rules::owners_of_backlogs(conn, before)? {
        let library = Library::load(conn, user)?;
        let mut scope = Vec::new();
        for subscription in library.active() {
            let backlog = subscription.backlog.seqs_above(before);
            if !backlog.is_empty() {
                // What a revived subscription had before keeps the state that its user left it in.
                let retired_at = subscriptions::retired_at(conn, subscription.id)?;
                let seqs = Cow::Owned(subscription.polled_after(conn, retired_at)? & backlog);
                scope.push(Matched { subscription, seqs });
            }
        }
        scope.retain(|matched| !matched.seqs.is_empty());
        for (query, action) in working(conn, &library)? {
            let targets = marks::targets(search::matches(conn, &query, &scope)?);
            act(conn, user, &action, targets, Timestamp::now())?;
        }
    }
    Ok(())
}

/// The rules that are enabled and sound. One that names a folder which is gone must not run: with
/// `-folder:`, it would match everything.
fn working(conn: &Connection, library: &Library) -> Result<Vec<(Query, Action)>> {
    let rules = rules::list(conn, library.user)?.into_iter();
    let enabled = rules.map(|(_, rule)| rule).filter(|rule| rule.enabled);
    let parsed = |rule: Rule| Some((Query::parse(&rule.query, library).ok()?, rule.action));
    Ok(enabled.filter_map(parsed).collect())
}

fn act(
    conn: &Connection,
    user: UserId,
    action: &Action,
    targets: Targets,
    now: Timestamp,
) -> Result<Vec<Entry>> {
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    let change = match action {
        Action::Read => Change::BulkRead,
        Action::Star => Change::STAR,
        Action::Label(name) => Change::Label(labels::find_or_create(conn, user, name)?),
    };
    marks::apply(conn, user, change, targets, now)
}
