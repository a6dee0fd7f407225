use std::{fs, path::PathBuf};

use serde_json::Value;

use super::{site::*, *};

#[tokio::test]
async fn every_case_gives_its_posts_or_its_fault() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/feeds"));
    let cases: Vec<_> = folders
        .unwrap()
        .map(|it| Case::new(it.unwrap().path()))
        .collect();
    assert!(cases.len() > 50);

    follow(&ann, cases.iter().map(|case| site.url(&case.target))).await;
    for poll in 1..=2 {
        cases.iter().for_each(|case| case.publish(&site, poll));
        server.refresh().await;
    }

    for (case, subscription) in cases.iter().zip(ann.subscriptions().await) {
        let query = format!("subscription={}&content=true", subscription["id"]);
        case.check(&site, &subscription, &ann.posts(&query).await);
    }
}

struct Case {
    folder: PathBuf,
    target: String,
    expect: Value,
}

impl Case {
    fn new(folder: PathBuf) -> Self {
        Self {
            target: format!("/{}/feed", folder.file_name().unwrap().display()),
            expect: serde_json::from_slice(&fs::read(folder.join("expect.json")).unwrap()).unwrap(),
            folder,
        }
    }

    fn publish(&self, site: &Site, poll: u32) {
        let read = |kind| fs::read(self.folder.join(format!("{poll}.{kind}")));
        if let Ok(body) = read("xml").or_else(|_| read("json")) {
            let media_type = self.expect["content_type"].as_str();
            let answer =
                Answer::ok(body).header("content-type", media_type.unwrap_or("application/xml"));
            site.on(&self.target, answer);
        }
    }

    fn check(&self, site: &Site, subscription: &Value, posts: &[Value]) {
        let (name, expect) = (&self.target, &self.expect);
        if !expect["error"].is_null() {
            assert_has(
                subscription["error"].as_str().expect(name),
                "The site answered, but",
            );
            assert_eq!(posts.len(), 0, "{name}");
            return;
        }
        assert_eq!(posts.len(), expect["count"], "{name}: {subscription}");
        if let Some(title) = expect.get("feed_title") {
            assert_eq!(&subscription["title"], title, "{name}");
        }
        let wanted = expect["posts"].to_string().replace("{base}", &site.url(""));
        for wanted in serde_json::from_str::<Vec<Value>>(&wanted).unwrap() {
            let found = posts.iter().any(|post| is_like(post, &wanted));
            assert!(found, "{name}: {wanted} is not among {posts:#?}");
        }
    }
}

fn is_like(post: &Value, wanted: &Value) -> bool {
    let has = |part: &Value| {
        post["content"]
            .as_str()
            .unwrap()
            .contains(part.as_str().unwrap())
    };
    let list = |value: &Value| value.as_array().unwrap().clone();
    wanted
        .as_object()
        .unwrap()
        .iter()
        .all(|(field, value)| match field.as_str() {
            "content_has" => list(value).iter().all(has),
            "content_lacks" => !list(value).iter().any(has),
            "enclosure" => list(&post["enclosures"])
                .iter()
                .any(|it| it["url"] == *value),
            _ => post[field] == *value,
        })
}
