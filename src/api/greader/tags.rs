//! Renaming, moving and deleting folders and labels.

use super::{Call, names::label_name};
use crate::{
    api::apps::FlatLabels,
    error::{Error, Result},
    ids::{FolderId, UserId},
    reader::{
        arranging,
        folders::{self, Contents, Edit, flat::folder_path},
        labels,
        library::Library,
        streams::Stream,
        subscriptions, undo,
    },
    store::Connection,
    time::Timestamp,
};

const MAX_DELETED: usize = 1_000;

pub async fn rename(call: &Call<'_>) -> Result<()> {
    let from = call.params.get("s").map(name_in);
    let from = from.map_or_else(|| call.params.require("t"), Ok)?;
    let to = name_in(call.params.require("dest")?);
    let mark = call.app.reader.mark(call.bearer.user.id, |conn, library| {
        let flat = FlatLabels::of(library);
        match flat.stream(from) {
            Stream::Nothing => Err(Error::NotFound("folder or label")),
            _ if from == to => Ok(()),
            Stream::Label(id) => {
                refuse_folders_name(&flat, to)?;
                labels::rename(conn, library, id, to)
            }
            _ => arranging(conn, library.user, |conn| {
                move_folder(conn, library, &flat, from, to)
            }),
        }
    });
    mark.await
}

/// One that does not exist is as good as deleted.
pub async fn delete(call: &Call<'_>) -> Result<()> {
    let (user, params) = (call.bearer.user.id, &call.params);
    let mut names = Vec::from_iter(params.all("s", MAX_DELETED)?.into_iter().map(name_in));
    if names.is_empty() {
        names.push(params.require("t")?);
    }
    names.sort_unstable();
    names.dedup();
    let mark = call.app.reader.mark(user, |conn, library| {
        let (flat, now) = (FlatLabels::of(library), Timestamp::now());
        // NetNewsWire does not escape the name: its “R&D” would otherwise delete “R”.
        let unescaped = params.unescaped("s").and_then(label_name);
        let unescaped = unescaped.filter(|name| flat.stream(name) != Stream::Nothing);
        for name in unescaped.map_or(names, |name| vec![name]) {
            let action = match flat.stream(name) {
                Stream::Label(id) => labels::delete(conn, library, id, now)?,
                Stream::Folder(Some(id)) => arranging(conn, user, |conn| {
                    folders::delete(conn, user, id, Contents::HandToParent, now)
                })?,
                _ => continue,
            };
            undo::credit_app(conn, action, call.bearer.credential, now)?;
        }
        Ok(())
    });
    mark.await
}

/// The folder of that flat name, made if need be, together with those above it.
pub fn folder_named(
    conn: &Connection,
    user: UserId,
    flat: &FlatLabels,
    name: &str,
) -> Result<Option<FolderId>> {
    let folder = match flat.folder(name) {
        Some(id) => Some(id),
        None => make_path(conn, user, &folder_path(name))?,
    };
    folder.map_or(Ok(()), |id| refuse_unseen_group(conn, user, flat, name, id))?;
    Ok(folder)
}

pub fn refuse_folders_name(flat: &FlatLabels, name: &str) -> Result<()> {
    if flat.lists_folder(name.trim()) {
        return Err(Error::Invalid(format!(
            "“{name}” is a folder's name. Give the label another."
        )));
    }
    Ok(())
}

/// Takes a tag's id or its bare name.
fn name_in(tag: &str) -> &str {
    label_name(tag).unwrap_or(tag)
}

fn move_folder(
    conn: &Connection,
    library: &Library,
    flat: &FlatLabels,
    from: &str,
    to: &str,
) -> Result<()> {
    let user = library.user;
    let folder = library
        .tree
        .folder(flat.folder(from).ok_or(Error::NotFound("folder"))?)?;
    if let Some(hidden) = flat.folder(to).filter(|_| !flat.lists_folder(to)) {
        refuse_unseen_group(conn, user, flat, to, hidden)?;
        // To the app the name is free, since the folder that has it holds no feeds. It gets these.
        let mut filed = library.tree.folders_by_subscription();
        return folder.subscriptions().try_for_each(|id| {
            let mut folders = filed.remove(&id).unwrap_or_default();
            folders.retain(|&other| other != folder.id);
            folders.push(hidden);
            subscriptions::set_folders(conn, user, id, &folders)
        });
    }
    let mut path = folder_path(to);
    let name = path.pop();
    let edit = Edit {
        name: name.as_deref(),
        parent: Some(make_path(conn, user, &path)?),
        ..Edit::default()
    };
    folders::edit(conn, user, folder.id, &edit)?;
    match folder.group {
        Some(_) => Ok(()),
        None => refuse_unseen_group(conn, user, flat, to, folder.id),
    }
}

/// An app is not shown a folder that holds no feeds, so naming a group's may be chance. It must not
/// share anything.
fn refuse_unseen_group(
    conn: &Connection,
    user: UserId,
    flat: &FlatLabels,
    name: &str,
    folder: FolderId,
) -> Result<()> {
    if !flat.lists_folder_or_its_parent(name)
        && folders::describe(conn, user, folder)?.group.is_some()
    {
        return Err(Error::Conflict(format!(
            "“{name}” is a group's folder. Choose another name, or add to it in the web reader."
        )));
    }
    Ok(())
}

fn make_path(conn: &Connection, user: UserId, path: &[String]) -> Result<Option<FolderId>> {
    path.iter().try_fold(None, |parent, name| {
        Ok(Some(folders::find_or_create(conn, user, parent, name)?.0))
    })
}
