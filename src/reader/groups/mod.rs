//! Groups: who is in them, and who may change that.

pub mod recommendations;
mod sharing;

pub(super) use self::sharing::{follow_edits, rename_folder};
use super::folders;
use crate::{
    error::{Error, Result},
    ids::{FolderId, GroupId, UserId},
    names,
    store::{
        Connection,
        groups::{self, GroupRow, Visibility},
        members::{self, MemberRow, Role},
        users,
    },
};

/// A group as one user asks for it, and the version that they last saw, if they say.
#[derive(Clone, Copy)]
pub struct Request {
    pub user: UserId,
    pub group: GroupId,
    pub version: Option<i64>,
}

/// A private group does not exist for those outside it.
pub fn get(conn: &Connection, user: UserId, id: GroupId) -> Result<GroupRow> {
    groups::get(conn, user, id)?.ok_or(Error::NotFound("group"))
}

pub fn active_member(conn: &Connection, user: UserId, group: GroupId) -> Result<MemberRow> {
    get(conn, user, group)?;
    let member = members::get(conn, group, user)?.filter(MemberRow::is_active);
    member.ok_or(Error::Forbidden("Join the group first."))
}

/// Ends an arrangement. It fails if that edited a group's folder, and the `version` that the user
/// last saw is stale.
pub fn refuse_stale_edits(conn: &Connection, version: Option<i64>) -> Result<()> {
    match version {
        Some(version) if groups::edited_other_than(conn, version)? => Err(Error::Stale),
        _ => Ok(()),
    }
}

/// Shares one of the user's own folders.
pub fn create(
    conn: &Connection,
    user: UserId,
    name: &str,
    folder: FolderId,
    visibility: Visibility,
) -> Result<GroupId> {
    let folder = folders::get(conn, user, folder)?;
    let group = groups::insert(conn, check_name(name)?, visibility)?;
    members::put(conn, group, user, Role::Owner)?;
    sharing::share(conn, user, group, &folder)?;
    Ok(group)
}

pub fn edit(
    conn: &Connection,
    request: Request,
    name: Option<&str>,
    visibility: Option<Visibility>,
) -> Result<()> {
    let group = begin_as_owner(conn, request)?;
    let name = name.map_or(Ok(group.name.as_str()), check_name)?;
    Ok(groups::update(
        conn,
        group.id,
        name,
        visibility.unwrap_or(group.visibility),
    )?)
}

/// The owner gets the folder back, with the feeds that they follow directly.
pub fn delete(conn: &Connection, request: Request) -> Result<()> {
    begin_as_owner(conn, request)?;
    dissolve(conn, request.group, request.user)
}

/// Invites somebody or changes their role. A new owner makes the old one an editor.
pub fn put_member(conn: &Connection, request: Request, name: &str, role: Role) -> Result<()> {
    let group = begin_as_owner(conn, request)?.id;
    let user = users::by_name(conn, name)?
        .ok_or(Error::NotFound("user"))?
        .id;
    if user == request.user && role != Role::Owner {
        return Err(needs_owner());
    }
    if role == Role::Owner {
        if !members::get(conn, group, user)?.is_some_and(|member| member.is_active()) {
            return Err(Error::Conflict(
                "Only somebody who has joined can become the owner.".into(),
            ));
        }
        members::put(conn, group, request.user, Role::Editor)?;
    }
    Ok(members::put(conn, group, user, role)?)
}

/// Anybody may leave, or decline an invitation. Only the owner removes others.
pub fn remove_member(conn: &Connection, request: Request, name: &str) -> Result<()> {
    let user = users::by_name(conn, name)?.map(|user| user.id);
    match user == Some(request.user) {
        true => begin(conn, request)?,
        false => begin_as_owner(conn, request)?,
    };
    let member = user
        .map(|user| members::get(conn, request.group, user))
        .transpose()?
        .flatten();
    match member.ok_or(Error::NotFound("member"))? {
        MemberRow {
            role: Role::Owner, ..
        } => Err(needs_owner()),
        member => sharing::part(conn, &member),
    }
}

/// Accepts an invitation, or joins a listed group as a reader.
pub fn join(conn: &Connection, request: Request) -> Result<()> {
    let Request { user, group, .. } = request;
    match members::get(conn, group, user)? {
        Some(member) if member.is_active() => Ok(()),
        invitation => {
            begin(conn, request)?;
            members::put(
                conn,
                group,
                user,
                invitation.map_or(Role::Reader, |member| member.role),
            )?;
            members::activate(conn, group, user)?;
            members::read_recommendations(conn, group, user, None)?;
            sharing::admit(conn, user, group)
        }
    }
}

/// Before an account goes: each group that it owns passes to the senior editor, else reader.
pub fn hand_over_all(conn: &Connection, user: UserId) -> Result<()> {
    for member in members::of_user(conn, user)? {
        let group = member.group;
        groups::note_edit(conn, group)?;
        if member.role == Role::Owner {
            let others = members::list(conn, group)?.into_iter().rev();
            let others = others.filter(|other| other.user != user && other.is_active());
            let Some(heir) = others.max_by_key(|other| other.role) else {
                dissolve(conn, group, user)?;
                continue;
            };
            members::put(conn, group, user, Role::Editor)?;
            members::put(conn, group, heir.user, Role::Owner)?;
        }
    }
    Ok(())
}

fn dissolve(conn: &Connection, group: GroupId, owner: UserId) -> Result<()> {
    for member in members::list(conn, group)?
        .iter()
        .filter(|member| member.user != owner)
    {
        sharing::part(conn, member)?;
    }
    sharing::unshare(conn, owner, group)
}

fn begin_as_owner(conn: &Connection, request: Request) -> Result<GroupRow> {
    if active_member(conn, request.user, request.group)?.role != Role::Owner {
        return Err(Error::Forbidden("Only the group's owner can do that."));
    }
    begin(conn, request)
}

fn begin(conn: &Connection, request: Request) -> Result<GroupRow> {
    let group = get(conn, request.user, request.group)?;
    if request
        .version
        .is_some_and(|version| version != group.version)
    {
        return Err(Error::Stale);
    }
    groups::note_edit(conn, group.id)?;
    Ok(group)
}

fn check_name(name: &str) -> Result<&str> {
    names::check("A group's name", name)
}

fn needs_owner() -> Error {
    Error::Conflict(
        "A group needs its owner. Hand it over to another member first, or delete it.".into(),
    )
}
