//! What holds for every route.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Reply, Server};

/// Every documented method and path, with its entry.
pub async fn operations(server: &Server) -> Vec<(Method, String, Value)> {
    let document = server.anonymous().get("/openapi.json").await;
    let mut operations = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            operations.push((
                method.to_uppercase().parse().unwrap(),
                path.clone(),
                operation.clone(),
            ));
        }
    }
    operations
}

pub fn with_ids(path: &str) -> String {
    let segments = path.split('/').map(|segment| {
        if segment.starts_with('{') {
            "1"
        } else {
            segment
        }
    });
    Vec::from_iter(segments).join("/")
}

#[tokio::test]
async fn all_but_four_routes_need_a_login() {
    let server = Server::start().await;
    let stranger = server.anonymous().with_token("0123");
    let mut open = Vec::new();
    for (method, path, _) in operations(&server).await {
        if stranger
            .send(method.clone(), &with_ids(&path), json!({}))
            .await
            .status
            != 401
        {
            open.push(format!("{method} {path}"));
        }
    }
    open.sort();
    assert_eq!(
        open,
        [
            "GET /openapi.json",
            "GET /setup",
            "POST /session",
            "POST /setup"
        ]
    );
}

#[tokio::test]
async fn an_unknown_parameter_or_field_is_refused_by_name() {
    let server = Server::start().await;
    server.run(&["user", "add", "ann", "--admin"]).await;
    let ann = server.client_of("ann").await;
    for (method, path, operation) in operations(&server).await {
        let path = with_ids(&path);
        let reply = ann
            .send(method.clone(), &format!("{path}?foldr=1"), json!({}))
            .await;
        assert!(reply.problem(400).contains("`foldr`"), "{method} {path}");
        if operation["requestBody"]["content"]["application/json"].is_object() {
            let reply = ann.send(method.clone(), &path, json!({ "foldr": 1 })).await;
            assert!(reply.problem(422).contains("`foldr`"), "{method} {path}");
        }
    }
}

#[tokio::test]
async fn every_other_fault_is_a_problem_document_too() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    for (path, status) in [
        ("/nothing", 404),
        ("/posts/abc", 400),
        ("/posts/-9223372036854775808", 404),
        ("/posts?limit=0", 400),
        ("/posts?limit=201", 400),
        ("/posts?status=new", 400),
        ("/posts?cursor=abc", 400),
        ("/posts?order=oldest&cursor=0.1.2.3.4.5", 400),
        ("/posts/state?ids=1,x", 400),
    ] {
        ann.send(Method::GET, path, Value::Null)
            .await
            .problem(status);
    }
    ann.send(Method::POST, "/refresh", Value::Null).await.ok();
    ann.send(Method::POST, "/folders", Value::Null)
        .await
        .problem(422);
    ann.send(Method::PUT, "/counts", Value::Null)
        .await
        .problem(405);
    let broken = ann
        .request(Method::POST, "/folders")
        .header("content-type", "application/json");
    Reply::to(broken.body("{")).await.problem(400);
    let too_many = json!({ "ids": vec![1; 10_001], "read": true });
    assert!(
        ann.send(Method::POST, "/posts/state", too_many)
            .await
            .problem(400)
            .contains("10000")
    );
}

#[tokio::test]
async fn the_document_refers_only_to_schemas_that_it_holds() {
    let server = Server::start().await;
    let document = server.anonymous().get("/openapi.json").await;
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
    assert_eq!(
        serde_json::from_str::<Value>(&server.run(&["openapi"]).await).unwrap(),
        document
    );
}
