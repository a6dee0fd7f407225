//! Random edits of the tree agree with a plain one, and deletions undo exactly.

use fastrand::Rng;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Server, ids};

const TOP: i64 = 0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Child {
    Folder(i64),
    Subscription(i64),
}

#[derive(Clone, Default)]
struct Tree {
    /// Each parent's children stand here in their order.
    edges: Vec<(i64, Child)>,
    names: std::collections::HashMap<i64, String>,
}

impl Tree {
    fn children(&self, parent: i64) -> Vec<Child> {
        self.edges
            .iter()
            .filter(|edge| edge.0 == parent)
            .map(|edge| edge.1)
            .collect()
    }

    fn parents(&self, child: Child) -> Vec<i64> {
        self.edges
            .iter()
            .filter(|edge| edge.1 == child)
            .map(|edge| edge.0)
            .collect()
    }

    fn subfolders(&self, parent: i64) -> Vec<i64> {
        let folder = |child| {
            if let Child::Folder(id) = child {
                Some(id)
            } else {
                None
            }
        };
        self.children(parent)
            .into_iter()
            .filter_map(folder)
            .collect()
    }

    fn subscriptions(&self, parent: i64) -> Vec<i64> {
        let subscription = |child| {
            if let Child::Subscription(id) = child {
                Some(id)
            } else {
                None
            }
        };
        self.children(parent)
            .into_iter()
            .filter_map(subscription)
            .collect()
    }

    /// The folder, then all below it.
    fn subtree(&self, top: i64) -> Vec<i64> {
        let below = self
            .subfolders(top)
            .into_iter()
            .flat_map(|child| self.subtree(child));
        [top].into_iter().chain(below).collect()
    }

    fn insert(&mut self, parent: i64, child: Child, before: Option<Child>) {
        self.edges.retain(|&edge| edge != (parent, child));
        let index = self
            .edges
            .iter()
            .position(|&edge| Some(edge) == before.map(|before| (parent, before)));
        self.edges
            .insert(index.unwrap_or(self.edges.len()), (parent, child));
    }

    fn has_twins(&self, parent: i64) -> bool {
        let names = Vec::from_iter(
            self.subfolders(parent)
                .into_iter()
                .map(|id| &self.names[&id]),
        );
        (1..names.len()).any(|index| names[..index].contains(&names[index]))
    }

    fn listing(&self) -> Value {
        let folder = |&id: &i64| {
            json!({
                "id": id,
                "parent_id": on_wire(self.parents(Child::Folder(id))[0]),
                "name": self.names[&id],
                "subscription_ids": self.subscriptions(id),
            })
        };
        json!({ "folders": Vec::from_iter(self.subtree(TOP)[1..].iter().map(folder)), "subscription_ids": self.subscriptions(TOP) })
    }
}

fn on_wire(folder: i64) -> Option<i64> {
    (folder != TOP).then_some(folder)
}

struct Run {
    rng: Rng,
    client: Client,
    tree: Tree,
}

impl Run {
    fn any_folder(&mut self) -> i64 {
        self.rng.choice(self.tree.subtree(TOP)).unwrap()
    }

    fn any_name(&mut self) -> String {
        self.rng.char('a'..='f').to_string()
    }

    /// Takes `after` as the new tree if it is one, and expects the server to do likewise.
    async fn expect(
        &mut self,
        after: Tree,
        parent: i64,
        method: Method,
        path: &str,
        body: Value,
    ) -> Option<Value> {
        let reply = self.client.send(method, path, body).await;
        if after.has_twins(parent) {
            reply.problem(409);
            return None;
        }
        self.tree = after;
        Some(reply.ok())
    }

    async fn create(&mut self) {
        let (parent, name) = (self.any_folder(), self.any_name());
        let taken = self
            .tree
            .subfolders(parent)
            .iter()
            .any(|id| self.tree.names[id] == name);
        let body = json!({ "name": name, "parent_id": on_wire(parent) });
        let reply = self.client.send(Method::POST, "/folders", body).await;
        if taken {
            reply.problem(409);
        } else {
            let id = reply.ok()["id"].as_i64().unwrap();
            self.tree.names.insert(id, name);
            self.tree.insert(parent, Child::Folder(id), None);
        }
    }

    async fn rename_and_move(&mut self, id: i64) {
        let (parent, name) = (self.any_folder(), self.any_name());
        let siblings = self
            .tree
            .subfolders(parent)
            .into_iter()
            .filter(|&other| other != id);
        let before = self
            .rng
            .choice(Vec::from_iter(siblings.map(Some).chain([None])))
            .unwrap();
        let (path, body) = (
            format!("/folders/{id}"),
            json!({ "name": name, "parent_id": on_wire(parent), "before_id": before }),
        );
        if self.tree.subtree(id).contains(&parent) {
            self.client
                .send(Method::PATCH, &path, body)
                .await
                .problem(400);
            return;
        }
        let mut after = self.tree.clone();
        after.edges.retain(|edge| edge.1 != Child::Folder(id));
        after.insert(parent, Child::Folder(id), before.map(Child::Folder));
        after.names.insert(id, name);
        self.expect(after, parent, Method::PATCH, &path, body).await;
    }

    async fn delete(&mut self, id: i64) -> Option<Value> {
        let (parent, unsubscribe) = (self.tree.parents(Child::Folder(id))[0], self.rng.bool());
        let mut after = self.tree.clone();
        let gone = if unsubscribe {
            self.tree.subtree(id)
        } else {
            vec![id]
        };
        after.edges.retain(|edge| !gone.contains(&edge.0));
        for child in if unsubscribe {
            Vec::new()
        } else {
            self.tree.children(id)
        } {
            let elsewhere = after.parents(child);
            if elsewhere.is_empty() || (parent != TOP && !elsewhere.contains(&parent)) {
                after.insert(parent, child, Some(Child::Folder(id)));
            }
        }
        after.edges.retain(|edge| edge.1 != Child::Folder(id));
        let path = format!("/folders/{id}?unsubscribe={unsubscribe}");
        self.expect(after, parent, Method::DELETE, &path, Value::Null)
            .await
    }

    async fn file(&mut self, id: i64) {
        let folders = Vec::from_iter(
            [self.any_folder(), self.any_folder()]
                .into_iter()
                .filter_map(on_wire),
        );
        self.client
            .patch(
                &format!("/subscriptions/{id}"),
                json!({ "folder_ids": folders }),
            )
            .await;
        let (child, parents) = (
            Child::Subscription(id),
            if folders.is_empty() {
                vec![TOP]
            } else {
                folders
            },
        );
        self.tree
            .edges
            .retain(|edge| edge.1 != child || parents.contains(&edge.0));
        for parent in parents {
            if !self.tree.parents(child).contains(&parent) {
                self.tree.insert(parent, child, None);
            }
        }
    }

    async fn reorder(&mut self, id: i64) {
        let parent = self
            .rng
            .choice(self.tree.parents(Child::Subscription(id)))
            .unwrap();
        let before = self
            .rng
            .choice(self.tree.subscriptions(parent))
            .filter(|&other| other != id);
        let body = json!({ "folder_id": on_wire(parent), "before_id": before });
        self.client
            .send(Method::PUT, &format!("/subscriptions/{id}/position"), body)
            .await
            .ok();
        self.tree.insert(
            parent,
            Child::Subscription(id),
            before.map(Child::Subscription),
        );
    }

    async fn step(&mut self) {
        let before = (self.tree.clone(), self.client.export().await);
        let undoable = match (
            self.rng.choice(self.tree.edges.clone()).map(|edge| edge.1),
            self.rng.u8(..10),
        ) {
            (None, _) | (_, 0..3) => return self.create().await,
            (Some(Child::Folder(id)), 3..7) => return self.rename_and_move(id).await,
            (Some(Child::Folder(id)), _) => self.delete(id).await,
            (Some(Child::Subscription(id)), 3..7) => return self.file(id).await,
            (Some(Child::Subscription(id)), 7..9) => return self.reorder(id).await,
            (Some(Child::Subscription(id)), _) => {
                self.tree
                    .edges
                    .retain(|edge| edge.1 != Child::Subscription(id));
                Some(self.client.delete(&format!("/subscriptions/{id}")).await)
            }
        };
        self.check().await;
        if let Some(reply) = undoable.filter(|_| self.rng.u8(..3) > 0) {
            self.client.undo(&reply).await;
            self.tree = before.0;
            assert_eq!(self.client.export().await, before.1);
        }
    }

    async fn check(&self) {
        assert_eq!(self.client.get("/folders").await, self.tree.listing());
    }
}

#[tokio::test]
async fn random_edits_agree_with_a_plain_tree() {
    let server = Server::start().await;
    for seed in 0..4 {
        println!("seed {seed}");
        let client = server.user(&format!("user{seed}")).await;
        let feeds = String::from_iter(
            (0..12).map(|n| format!("<outline xmlUrl='http://127.0.0.1:9/{n}'/>")),
        );
        client
            .import(format!("<opml><body>{feeds}</body></opml>"))
            .await
            .ok();
        let edges = ids(&client.subscriptions().await)
            .into_iter()
            .map(|id| (TOP, Child::Subscription(id)));
        let tree = Tree {
            edges: edges.collect(),
            ..Tree::default()
        };
        let mut run = Run {
            rng: Rng::with_seed(seed),
            client,
            tree,
        };
        for _ in 0..200 {
            run.step().await;
            run.check().await;
        }
    }
}
