use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    events::Events,
    harness::{Client, Item, Publisher, Reply, Server, strings},
};

/// A private group that shares Team, which holds the subfolder Sub and the feed "news".
struct Team {
    path: String,
    folder: i64,
    subfolder: i64,
    url: String,
}

impl Team {
    async fn of(owner: &Client, publisher: &Publisher, name: &str) -> Self {
        let folder = owner.folder(name, None).await;
        let subfolder = owner.folder("Sub", Some(folder)).await;
        let url = publisher.publish(name, &Item::each(&["First", "Second"])) + "?key=hunter2";
        owner.subscribe(&url, &[folder]).await;
        let body = json!({ "name": name, "folder_id": folder, "visibility": "private" });
        Self {
            path: format!("/groups/{}", owner.post("/groups", body).await["id"]),
            folder,
            subfolder,
            url,
        }
    }

    async fn invite(&self, owner: &Client, name: &str, role: &str) {
        owner
            .send(Method::PUT, &self.member(name), json!({ "role": role }))
            .await
            .ok();
    }

    async fn join(&self, client: &Client) {
        client
            .post(&format!("{}/join", self.path), Value::Null)
            .await;
    }

    async fn admit(&self, server: &Server, owner: &Client, name: &str, role: &str) -> Client {
        let client = server.user(name).await;
        self.invite(owner, name, role).await;
        self.join(&client).await;
        client
    }

    fn member(&self, name: &str) -> String {
        format!("{}/members/{name}", self.path)
    }
}

async fn folder_names(client: &Client) -> Vec<String> {
    strings(
        client.get("/folders").await["folders"].as_array().unwrap(),
        "name",
    )
}

#[tokio::test]
async fn every_role_and_status_may_do_just_this() {
    // Owner, editor, reader, invited editor, stranger, stranger to a listed group.
    let table = [
        ("see the group", [200, 200, 200, 200, 404, 200]),
        ("read the folder", [200, 200, 200, 404, 404, 404]),
        ("place the folder", [200, 200, 200, 404, 404, 404]),
        ("rename the folder", [200, 200, 403, 404, 404, 404]),
        ("delete the folder", [409, 409, 403, 404, 404, 404]),
        ("add a subfolder", [201, 201, 403, 404, 404, 404]),
        ("rename a subfolder", [200, 200, 403, 404, 404, 404]),
        ("take a subfolder out", [200, 200, 403, 404, 404, 404]),
        ("delete a subfolder", [200, 200, 403, 404, 404, 404]),
        ("add a feed", [201, 201, 403, 404, 404, 404]),
        ("move a feed", [200, 200, 403, 404, 404, 404]),
        ("reorder a feed", [204, 204, 403, 404, 404, 404]),
        ("remove a feed", [200, 200, 403, 404, 404, 404]),
        (
            "copy a feed to an own folder",
            [200, 403, 403, 404, 404, 404],
        ),
        ("recommend", [201, 201, 201, 403, 404, 403]),
        ("list recommendations", [200, 200, 200, 403, 404, 403]),
        ("rename the group", [200, 403, 403, 403, 404, 403]),
        ("invite", [200, 403, 403, 403, 404, 403]),
        ("remove a member", [204, 403, 403, 403, 404, 403]),
        ("hand over", [200, 403, 403, 403, 404, 403]),
        ("join", [200, 200, 200, 200, 404, 200]),
        ("leave", [409, 204, 204, 204, 404, 404]),
        ("delete the group", [204, 403, 403, 403, 404, 403]),
    ];
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (owner, other, member) = (
        server.user("owner").await,
        server.user("other").await,
        server.user("member").await,
    );
    let extra = publisher.publish("extra", &[]);

    for (row, (action, expected)) in table.into_iter().enumerate() {
        for (column, expected) in expected.into_iter().enumerate() {
            let name = format!("team{row}-{column}");
            let team = Team::of(&owner, &publisher, &name).await;
            let Team {
                path,
                folder,
                subfolder,
                ..
            } = &team;
            team.invite(&owner, "member", "reader").await;
            team.join(&member).await;
            match column {
                1 | 3 => team.invite(&owner, "other", "editor").await,
                2 => team.invite(&owner, "other", "reader").await,
                5 => drop(owner.patch(path, json!({ "visibility": "listed" })).await),
                _ => {}
            }
            if matches!(column, 1 | 2) {
                team.join(&other).await;
            }
            let (actor, me) = if column == 0 {
                (&owner, "owner")
            } else {
                (&other, "other")
            };
            let viewer = if matches!(column, 1 | 2) {
                &other
            } else {
                &owner
            };
            let post = viewer.posts(&format!("folder={folder}")).await.remove(0);
            let feed = format!("/subscriptions/{}", post["subscription_id"]);
            let own = actor.folder(&format!("own {name}"), None).await;

            let none = Value::Null;
            let (method, path, body) = match action {
                "see the group" => ("GET", path.clone(), none),
                "read the folder" => ("GET", format!("/posts?folder={folder}"), none),
                "place the folder" => (
                    "PATCH",
                    format!("/folders/{folder}"),
                    json!({ "parent_id": own }),
                ),
                "rename the folder" => (
                    "PATCH",
                    format!("/folders/{folder}"),
                    json!({ "name": format!("new {name}") }),
                ),
                "delete the folder" => ("DELETE", format!("/folders/{folder}"), none),
                "add a subfolder" => (
                    "POST",
                    "/folders".into(),
                    json!({ "name": "New", "parent_id": folder }),
                ),
                "rename a subfolder" => (
                    "PATCH",
                    format!("/folders/{subfolder}"),
                    json!({ "name": "New" }),
                ),
                "take a subfolder out" => (
                    "PATCH",
                    format!("/folders/{subfolder}"),
                    json!({ "parent_id": own }),
                ),
                "delete a subfolder" => ("DELETE", format!("/folders/{subfolder}"), none),
                "add a feed" => (
                    "POST",
                    "/subscriptions".into(),
                    json!({ "url": format!("{extra}?{name}"), "folder_ids": [folder] }),
                ),
                "move a feed" => ("PATCH", feed, json!({ "folder_ids": [subfolder] })),
                "reorder a feed" => (
                    "PUT",
                    format!("{feed}/position"),
                    json!({ "folder_id": folder }),
                ),
                "remove a feed" => ("DELETE", feed, none),
                "copy a feed to an own folder" => {
                    ("PATCH", feed, json!({ "folder_ids": [folder, own] }))
                }
                "recommend" => (
                    "POST",
                    format!("{path}/recommendations"),
                    json!({ "post_id": post["id"] }),
                ),
                "list recommendations" => ("GET", format!("{path}/recommendations"), none),
                "rename the group" => ("PATCH", path.clone(), json!({ "name": "New" })),
                "invite" => ("PUT", team.member("member"), json!({ "role": "editor" })),
                "remove a member" => ("DELETE", team.member("member"), none),
                "hand over" => ("PUT", team.member("member"), json!({ "role": "owner" })),
                "join" => ("POST", format!("{path}/join"), none),
                "leave" => ("DELETE", team.member(me), none),
                "delete the group" => ("DELETE", path.clone(), none),
                _ => unreachable!(),
            };
            let before = member.get(&team.path).await;
            let reply = actor.send(method.parse().unwrap(), &path, body).await;
            assert_eq!(
                reply.status, expected,
                "{action}, column {column}: {}",
                reply.text
            );
            if expected >= 400 {
                assert_eq!(member.get(&team.path).await, before);
            }
        }
    }
}

#[tokio::test]
async fn the_folder_appears_on_joining_and_follows_every_change() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let team = Team::of(&ann, &publisher, "Team").await;
    bob.folder("Team", None).await;
    team.invite(&ann, "bob", "reader").await;
    assert_eq!(bob.get("/groups").await["groups"][0]["status"], "invited");
    assert_eq!(
        (folder_names(&bob).await, bob.unread().await),
        (vec!["Team".to_owned()], 0)
    );

    team.join(&bob).await;
    assert_eq!(folder_names(&bob).await, ["Team", "Team (2)", "Sub"]);
    bob.post("/posts/mark-read", json!({})).await;
    assert_eq!((ann.unread().await, bob.unread().await), (2, 0));

    let mut events = Events::open(&bob).await;
    ann.patch(
        &format!("/folders/{}", team.folder),
        json!({ "name": "Club" }),
    )
    .await;
    assert_eq!(events.next().await.unwrap().0, "tree");
    let added = ann
        .subscribe(
            &publisher.publish("more", &Item::each(&["Third"])),
            &[team.subfolder],
        )
        .await;
    assert_eq!(folder_names(&bob).await, ["Team", "Club", "Sub"]);
    assert_eq!(
        bob.titles(&format!("status=unread&folder={}", team.subfolder))
            .await,
        ["Third"]
    );

    let removal = ann.delete(&format!("/subscriptions/{added}")).await;
    assert_eq!(bob.unread().await, 0);
    ann.undo(&removal).await;
    assert_eq!(bob.unread().await, 1);
}

#[tokio::test]
async fn a_member_never_sees_an_address_that_they_did_not_give() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let team = Team::of(&ann, &publisher, "Team").await;
    let broken = team
        .url
        .replace("/Team?", "/missing?")
        .replace("://", "://user:hunter2@");
    ann.import(format!(
        "<opml><body><outline text='{broken}' xmlUrl='{broken}'/></body></opml>"
    ))
    .await
    .ok();
    let id = &ann.subscriptions().await[1]["id"];
    ann.patch(
        &format!("/subscriptions/{id}"),
        json!({ "folder_ids": [team.folder] }),
    )
    .await;
    server.refresh().await;
    let bob = team.admit(&server, &ann, "bob", "editor").await;

    let subscriptions = bob.subscriptions().await;
    assert!(
        subscriptions.iter().all(|each| each["url"].is_null())
            && subscriptions[1]["error"].is_string()
    );
    let mut seen = bob.export().await + &server.run(&["export", "--user", "bob"]).await;
    for path in [
        "/subscriptions",
        "/posts?content=true",
        "/folders",
        &team.path,
    ] {
        seen += &bob.get(path).await.to_string();
    }
    assert!(
        !seen.contains("hunter2") && !seen.contains("missing"),
        "{seen}"
    );

    bob.subscribe(&team.url, &[]).await;
    assert!(bob.export().await.contains("hunter2"));
    assert_eq!(
        (bob.subscriptions().await.len(), bob.unread().await),
        (2, 2)
    );
}

#[tokio::test]
async fn undo_cannot_carry_a_feed_into_another_group() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let team = Team::of(&ann, &publisher, "Team").await;
    let bob = team.admit(&server, &ann, "bob", "editor").await;
    let feed = format!("/subscriptions/{}", bob.subscriptions().await[0]["id"]);
    bob.patch(&feed, json!({ "folder_ids": [team.subfolder] }))
        .await;
    let removal = bob.delete(&feed).await;

    let own = bob.folder("Own", None).await;
    bob.post("/groups", json!({ "name": "Own", "folder_id": own }))
        .await;
    bob.patch(
        &format!("/folders/{}", team.subfolder),
        json!({ "parent_id": own }),
    )
    .await;
    bob.undo(&removal).await;
    assert!(bob.subscriptions().await.is_empty());
}

#[tokio::test]
async fn undo_does_not_share_a_feed_that_left_before_its_folder_was_shared() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let folder = ann.folder("Soon shared", None).await;
    let diary = ann
        .subscribe(&publisher.publish("diary", &[]), &[folder])
        .await;
    let removal = ann.delete(&format!("/subscriptions/{diary}")).await;
    ann.post("/groups", json!({ "name": "Team", "folder_id": folder }))
        .await;
    ann.undo(&removal).await;
    assert_eq!(ann.subscriptions().await[0]["folder_ids"], json!([]));
}

#[tokio::test]
async fn a_feed_that_an_editor_unfiles_comes_back_by_undo_with_its_state() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let team = Team::of(&ann, &publisher, "Team").await;
    let bob = team.admit(&server, &ann, "bob", "editor").await;
    bob.post("/rules", json!({ "q": "first", "action": "read" }))
        .await;

    let feed = format!("/subscriptions/{}", bob.subscriptions().await[0]["id"]);
    bob.patch(&feed, json!({ "folder_ids": [] })).await;
    assert_eq!(bob.unread().await, 0);
    let action = &bob.get("/undo").await["actions"][0]["id"];
    bob.undo(&json!({ "undo": action })).await;
    assert_eq!(bob.unread().await, 2);
}

#[tokio::test]
async fn an_import_never_adds_to_a_groups_folder() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let team = Team::of(&ann, &publisher, "Team").await;
    let bob = team.admit(&server, &ann, "bob", "reader").await;
    let exported = ann.export().await;
    ann.import(exported.clone()).await.ok();
    assert_eq!(ann.export().await, exported);

    let file = "<opml><body><outline text='Team'><outline xmlUrl='http://127.0.0.1:9/diary'/></outline></body></opml>";
    assert_eq!(ann.import(file).await.ok()["added"], 1);
    assert_eq!(bob.subscriptions().await.len(), 1);
}

#[tokio::test]
async fn access_ends_at_once_and_what_was_saved_stays() {
    for ending in ["leaving", "removal", "deletion"] {
        let (server, publisher) = (Server::start().await, Publisher::start().await);
        let ann = server.user("ann").await;
        let team = Team::of(&ann, &publisher, "Team").await;
        let bob = team.admit(&server, &ann, "bob", "reader").await;
        let (first, second) = (bob.post_id("First").await, bob.post_id("Second").await);
        bob.set(&[first], "starred", true).await;
        let mut events = Events::open(&bob).await;

        match ending {
            "leaving" => bob.delete(&team.member("bob")).await,
            "removal" => ann.delete(&team.member("bob")).await,
            _ => ann.delete(&team.path).await,
        };
        let edited = Item {
            title: "Edited later".into(),
            ..Item::new("First", 0)
        };
        publisher.publish("Team", &[edited, Item::new("Third", 2)]);
        server.refresh().await;

        assert_eq!(
            bob.get("/folders").await,
            json!({ "folders": [], "subscription_ids": [] })
        );
        assert_eq!(bob.titles("starred=true").await, ["First"]);
        bob.send(Method::GET, &format!("/posts/{second}"), Value::Null)
            .await
            .problem(404);
        bob.set(&[first], "read", true).await;
        assert_eq!(events.next().await.unwrap().0, "tree");
        assert_eq!(events.next().await.unwrap().0, "state");
        assert_eq!(folder_names(&ann).await, ["Team", "Sub"]);
        assert_eq!(
            ann.titles(&format!("folder={}", team.folder)).await.len(),
            3
        );
    }
}

#[tokio::test]
async fn the_folder_outlives_its_owners_account() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let team = Team::of(&ann, &publisher, "Team").await;
    Team::of(&ann, &publisher, "Alone").await;
    let bob = team.admit(&server, &ann, "bob", "reader").await;
    team.admit(&server, &ann, "cat", "editor").await;
    team.admit(&server, &ann, "dan", "editor").await;

    server.run(&["user", "remove", "ann"]).await;
    publisher.publish("Team", &[Item::new("Third", 2)]);
    server.refresh().await;

    assert_eq!(bob.get(&team.path).await["owner"], "cat");
    assert_eq!(
        bob.titles(&format!("folder={}", team.folder)).await,
        ["Third", "Second", "First"]
    );
    assert_eq!(
        server
            .sql()
            .query_one("SELECT count(*) FROM groups", (), |row| row.get(0)),
        Ok(1)
    );
}

#[tokio::test]
async fn an_edit_of_a_stale_version_overwrites_nothing() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    server.user("bob").await;
    let team = Team::of(&ann, &publisher, "Team").await;
    let tag = ann.send(Method::GET, &team.path, Value::Null).await.headers["etag"].clone();
    let send = async |method, path: &str, body: Value| {
        Reply::to(
            ann.request(method, path)
                .header("if-match", &tag)
                .json(&body),
        )
        .await
    };

    let group = send(Method::PATCH, &team.path, json!({ "name": "Won" }))
        .await
        .ok();
    send(Method::PATCH, &team.path, json!({ "name": "Lost" }))
        .await
        .problem(412);
    send(
        Method::PUT,
        &team.member("bob"),
        json!({ "role": "reader" }),
    )
    .await
    .problem(412);
    send(Method::DELETE, &team.path, Value::Null)
        .await
        .problem(412);
    let folder = format!("/folders/{}", team.subfolder);
    send(Method::PATCH, &folder, json!({ "name": "Lost" }))
        .await
        .problem(412);
    send(Method::DELETE, &folder, Value::Null)
        .await
        .problem(412);
    let id = ann.subscriptions().await[0]["id"].clone();
    let (own, below) = (format!("/subscriptions/{id}"), [team.subfolder]);
    let other = publisher.publish("other", &Item::each(&["Other"]));
    for (method, path, body) in [
        (Method::PATCH, &*own, json!({ "folder_ids": below })),
        (Method::DELETE, &own, json!({})),
        (
            Method::POST,
            "/subscriptions/unsubscribe",
            json!({ "ids": [id] }),
        ),
        (
            Method::POST,
            "/subscriptions/move",
            json!({ "ids": [id], "folder_ids": below }),
        ),
        (
            Method::POST,
            "/subscriptions",
            json!({ "url": other, "folder_ids": below }),
        ),
        (
            Method::PUT,
            &format!("{own}/position"),
            json!({ "folder_id": team.folder }),
        ),
    ] {
        assert_eq!(send(method, path, body).await.status, 412, "{path}");
    }
    // A title is the user's own, so the group's version has no say.
    send(Method::PATCH, &own, json!({ "title": "Mine" }))
        .await
        .ok();
    assert_eq!(ann.subscriptions().await.len(), 1);
    assert_eq!(ann.get(&team.path).await, group);
}

#[tokio::test]
async fn recommendations_are_a_timeline_with_their_own_unread_count() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let team = Team::of(&ann, &publisher, "Team").await;
    let bob = team.admit(&server, &ann, "bob", "reader").await;
    ann.subscribe(&publisher.publish("own", &Item::each(&["Private"])), &[])
        .await;
    bob.post("/posts/mark-read", json!({})).await;
    let path = format!("{}/recommendations", team.path);
    let recommend = async |title| {
        ann.send(
            Method::POST,
            &path,
            json!({ "post_id": ann.post_id(title).await, "note": "<b>Look</b>" }),
        )
        .await
    };
    let unread =
        async |client: &Client| client.get(&team.path).await["unread_recommendations"].clone();

    recommend("Private").await.problem(400);
    let (older, newer) = (
        recommend("Second").await.ok(),
        recommend("First").await.ok(),
    );
    recommend("First").await.problem(409);
    assert_eq!(
        (unread(&ann).await, unread(&bob).await),
        (json!(0), json!(2))
    );
    let latest = &bob.get(&path).await["recommendations"][0];
    assert_eq!([&latest["by"], &latest["note"]], ["ann", "<b>Look</b>"]);
    assert_eq!(latest["post"]["id"], bob.post_id("First").await);

    bob.post(
        &format!("{path}/mark-read"),
        json!({ "up_to": older["id"] }),
    )
    .await;
    assert_eq!(unread(&bob).await, 1);
    let newer = format!("{path}/{}", newer["id"]);
    bob.send(Method::DELETE, &newer, Value::Null)
        .await
        .problem(403);
    ann.delete(&newer).await;
    assert_eq!(unread(&bob).await, 0);
}
