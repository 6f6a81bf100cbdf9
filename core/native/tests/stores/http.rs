//! The built-in `http` store: what it sends, and what it makes of each answer.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::http_server::{Reply, Request, md5_of};
use crate::kind::{PROMPT, backend_block, tofu};
use crate::mirror::isolated;
use crate::project::{GREETING, Project, answer, assert_has};
use crate::servers::HttpServer;

/// `URL` stands for the server.
const LOCKING: &str = r#"
address        = "URL/state"
lock_address   = "URL/state"
unlock_address = "URL/state"
"#;

fn project_on(server: &HttpServer, arguments: &str) -> Project {
    let project = isolated(GREETING).with("TF_HTTP_RETRY_WAIT_MIN", "0");
    let arguments = arguments.replace("URL", &server.url("")).replace("HOST", &server.address);
    project.write("backend.tf", backend_block("http", &arguments));
    project
}

fn set_up(arguments: &str) -> (HttpServer, Project) {
    let server = HttpServer::start(&Project::empty());
    let project = project_on(&server, arguments);
    (server, project)
}

fn sent(server: &HttpServer, method: &str) -> Vec<Request> {
    server.contents().requests.iter().filter(|request| request.method == method).cloned().collect()
}

fn id_in(request: &Request) -> String {
    serde_json::from_slice::<Value>(&request.body).unwrap()["ID"].as_str().unwrap().into()
}

fn basic(login: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(login))
}

#[test]
fn requests_are_those_of_tofu() {
    let arguments = r#"
        address        = "URL/a%2Fb?env=x"
        lock_address   = "URL/a%2Fb?env=x&lock"
        unlock_address = "URL/a%2Fb?env=x&unlock"
        update_method  = "PUT"
        username       = "ann"
        password       = "p:ä ss"
        headers        = { X-Team = "blue", x_count = 3 }"#;
    let outline = |server: &HttpServer| {
        let id = id_in(sent(server, "LOCK").last().unwrap());
        let describe = |request: &Request| {
            let headers = ["authorization", "x-team", "x_count", "content-type"].map(|name| request.headers.get(name));
            let mut query: Vec<_> = request.query.split('&').map(|pair| pair.replace(&id, "the-id")).collect();
            query.sort();
            let body = serde_json::from_slice::<serde_json::Map<_, _>>(&request.body).unwrap_or_default();
            let fields: BTreeSet<_> = body.keys().filter(|_| request.method != "PUT").collect();
            format!("{} {} {query:?} {headers:?} {fields:?}", request.method, request.path)
        };
        server.contents().requests.iter().map(describe).collect::<BTreeSet<_>>()
    };
    let ((our_server, ours), (their_server, theirs)) = (set_up(arguments), set_up(arguments));
    ours.ok("apply -auto-approve");
    tofu(&theirs, "init").exits(0);
    tofu(&theirs, "apply -auto-approve").exits(0);
    assert_eq!(outline(&our_server), outline(&their_server));
    assert_eq!(outline(&our_server).len(), 4);
}

#[test]
fn variables_stand_in_for_arguments() {
    let (server, mut project) = set_up("username = \"ann\"");
    server.script(|request, _| (request.path == "/lock").then(|| Reply::new(200, "")));
    let (state, lock) = (server.url("/state?ID=stale&a=%7e"), server.url("/lock"));
    let variables = [
        ("ADDRESS", state.as_str()),
        ("LOCK_ADDRESS", &lock),
        ("UNLOCK_ADDRESS", &lock),
        ("UPDATE_METHOD", "PUT"),
        ("LOCK_METHOD", "POST"),
        ("UNLOCK_METHOD", "DELETE"),
        ("USERNAME", "overruled"),
        ("PASSWORD", "secret"),
    ];
    for (name, value) in variables {
        project = project.with(&format!("TF_HTTP_{name}"), value);
    }
    project.ok("apply -auto-approve");
    let (id, write) = (id_in(&sent(&server, "POST")[0]), &sent(&server, "PUT")[0]);
    assert_eq!(write.query, format!("a=%7e&ID={id}"));
    assert_eq!(write.headers["authorization"], basic("ann:secret"));
    assert_eq!(id_in(&sent(&server, "DELETE")[0]), id);
}

#[test]
fn many_resources_and_a_large_state_are_kept() {
    let (server, project) = set_up(LOCKING);
    let resources = r#"resource "terraform_data" "b" {
      count = 30
      input = sensitive(format("%0200000d", count.index))
    }"#;
    project.write("more.tf", resources);
    project.ok("apply -auto-approve");
    assert!(server.contents().states["/state"].len() > 11 << 20);
    project.ok("plan -detailed-exitcode");
}

#[test]
fn three_answers_mean_no_state() {
    for status in [404, 204, 200] {
        let (server, project) = set_up("address = \"URL/state\"");
        server.script(move |_, _| Some(Reply::new(status, "")));
        assert_has(&project.ok("plan"), "1 to add");
    }
}

#[test]
fn a_state_that_fails_its_checksum_is_not_used() {
    let (server, project) = set_up(LOCKING);
    project.ok("apply -auto-approve");
    server.script(|request, contents| {
        let reply = Reply::new(200, contents.states["/state"].clone());
        (request.method == "GET").then(|| reply.header("Content-MD5", &md5_of(b"another")))
    });
    project.fails("plan", "does not match its Content-MD5");
    assert!(server.contents().locks.is_empty());
}

#[test]
fn without_a_lock_address_nothing_is_locked() {
    let (server, project) = set_up("address = \"URL/state\"");
    project.ok("apply -auto-approve");
    assert!(
        server.contents().requests.iter().all(|request| !request.method.contains("LOCK") && request.query.is_empty())
    );
    project.fails("force-unlock -force id", "`unlock_address` is missing");
}

#[test]
fn half_of_a_lock_is_an_error() {
    for (argument, cause) in [
        ("lock_address = \"URL/state\"", "needs an `unlock_address`"),
        ("unlock_address = \"URL/state\"", "`unlock_address` locks nothing"),
        ("lock_method = \"PUT\"", "`lock_method` locks nothing"),
    ] {
        let (server, project) = set_up(&format!("address = \"URL/state\"\n{argument}"));
        project.fails("apply -auto-approve", cause);
        assert!(server.contents().requests.iter().all(|request| request.method == "GET"));
        project.ok("apply -auto-approve -lock=false");
    }
}

#[test]
fn a_refusal_names_the_holder_if_it_can() {
    let (server, project) = set_up(LOCKING);
    let holder = json!({ "ID": "lock-7", "Who": "ann@desk\u{1b}[2J", "Operation": "OperationTypePlan", "Info": null });
    for (status, body, cause) in [
        (423, holder.to_string(), "ann@desk [2J has held"),
        (409, holder.to_string(), "yuba force-unlock lock-7"),
        (423, "busy".into(), "Another run holds"),
    ] {
        server.script(move |request, _| (request.method == "LOCK").then(|| Reply::new(status, body.clone())));
        let error = project.run("plan").exits(1).stderr;
        assert_has(&error, "The state is locked");
        assert_has(&error, cause);
    }
    // A server that only repeats the request has granted nothing.
    server.script(|request, _| (request.method == "LOCK").then(|| Reply::new(423, request.body.clone())));
    project.fails("plan", "The state is locked");
    assert!(sent(&server, "UNLOCK").is_empty());
}

#[test]
fn force_unlock_checks_the_id_where_the_server_does_not() {
    let (server, project) = set_up(LOCKING);
    server.script(|request, contents| {
        (request.method == "UNLOCK").then(|| contents.locks.clear()).map(|()| Reply::new(200, ""))
    });
    server.contents().locks.insert("/state".into(), json!({ "ID": "theirs" }));
    project.fails("force-unlock -force mistaken", "(lock theirs)");
    project.fails("plan", "The state is locked");
    project.ok("force-unlock -force theirs");
    project.fails("force-unlock -force theirs", "The state is not locked");
    assert!(server.contents().locks.is_empty());
}

#[test]
fn a_run_whose_lock_was_taken_away_does_not_write() {
    let (server, project) = set_up(LOCKING);
    let asking = project.start_until("apply", PROMPT);
    server.contents().locks.insert("/state".into(), json!({ "ID": "theirs", "Who": "ann@desk" }));
    let error = answer(asking, "yes\n").exits(1).stderr;
    assert_has(&error, "ann@desk has held");
    assert_has(&error, "errored.tfstate");
    assert!(server.contents().states.is_empty());
    assert_eq!(server.contents().locks["/state"]["ID"], "theirs");
}

#[test]
fn every_first_answer_may_be_lost() {
    let (server, project) = set_up(LOCKING);
    let mut is_lost = false;
    server.script(move |request, contents| {
        is_lost = !is_lost;
        is_lost.then(|| {
            contents.answer(request);
            if request.method == "UNLOCK" {
                contents.locks.insert("/state".into(), json!({ "ID": "next" }));
            }
            Reply::new(502, "")
        })
    });
    project.ok("apply -auto-approve");
    assert_eq!(sent(&server, "LOCK").len(), 2);
    assert_eq!(project.ok("output -raw word"), "hello");
    assert_eq!(server.contents().locks["/state"]["ID"], "next");
}

#[test]
fn only_passing_faults_are_retried() {
    for (status, retries, requests) in
        [(503, "", 3), (429, "retry_max = 4", 5), (500, "retry_max = 0", 1), (403, "", 1)]
    {
        let (server, project) = set_up(&format!("address = \"URL/state\"\nretry_wait_max = 0\n{retries}"));
        server.script(move |_, _| Some(Reply::new(status, "").header("Retry-After", "86400")));
        project.fails("state pull", &format!("the server answered {status}"));
        assert_eq!(sent(&server, "GET").len(), requests, "{status}");
    }
}

#[test]
fn a_redirect_within_the_server_keeps_method_and_credentials() {
    let (server, project) = set_up(&format!("{LOCKING}username = \"ann\""));
    server.script(|request, _| {
        (request.path == "/state").then(|| Reply::new(307, "").header("Location", &format!("moved?{}", request.query)))
    });
    project.ok("apply -auto-approve");
    assert!(server.contents().states.contains_key("/moved"));
    assert!(server.contents().requests.iter().all(|request| request.headers["authorization"] == basic("ann:")));

    server.script(|_, _| Some(Reply::new(302, "").header("Location", "/state")));
    project.fails("state pull", "redirects without end");
    project.fails("plan", "redirects LOCK to a GET");
}

#[test]
fn a_redirect_elsewhere_gets_no_credentials_and_no_write() {
    let (elsewhere, first) = set_up("address = \"URL/state\"");
    first.ok("apply -auto-approve");
    elsewhere.contents().requests.clear();
    let (server, project) = set_up("address = \"http://ann:secret@HOST/state\"\nheaders = { X-Token = \"secret\" }");
    let target = elsewhere.url("/state");
    server.script(move |_, _| Some(Reply::new(307, "").header("Location", &target)));

    assert_eq!(project.ok("output -raw word"), "hello");
    project.fails("apply -auto-approve -var word=new", "redirects POST to another server");
    assert_eq!(sent(&server, "GET")[0].headers["authorization"], basic("ann:secret"));
    for Request { method, headers, .. } in &elsewhere.contents().requests {
        assert!(method == "GET" && !headers.contains_key("authorization") && !headers.contains_key("x-token"));
    }
}

#[test]
fn errors_repeat_no_credential_and_little_else() {
    let (server, project) = set_up("headers = { X-Token = \"Bearer hush-header\" }");
    let address = format!("http://hush-user:hush%2Fword@{}/state?token=hush%20query", server.address);
    let project = project.with("TF_HTTP_ADDRESS", &address);
    server.script(|request, _| {
        let (query, login, token) = (&request.query, &request.headers["authorization"], &request.headers["x-token"]);
        let text = format!("no\u{1b}[2J\r\n{query} {login} {token} hush/word hush query {}", "é".repeat(9000));
        Some(Reply::new(401, text))
    });
    let error = project.run("plan").exits(1).stderr;
    assert_has(&error, &server.url("/state"));
    assert_has(&error, "401 Unauthorized: \"no [2J token=*** Basic ***");
    assert!(!error.contains("hush") && !error.contains('\u{1b}') && error.len() < 1000, "{error}");
}

#[test]
fn a_bad_argument_is_named_and_not_repeated() {
    for (argument, cause) in [
        ("address = null", "`address` is missing"),
        ("address = \"ftp://ann:hush@HOST/\"", "must start with http://"),
        ("address = \"http://ann:hush@127.0.0.1:port/\"", "`address` is not a URL"),
        ("address = \"http://127.0.0.1:#hush@HOST/\"", "must be written %23"),
        ("address = [\"hush\"]", "must be a single value"),
        ("adress = 1", "takes no `adress`"),
        ("update_method = \"P UT\"", "must be an HTTP method"),
        ("retry_max = -1", "must be a whole number"),
        ("skip_cert_verification = \"hush\"", "must be true or false"),
        ("headers = \"hush\"", "must be a map of strings"),
        ("headers = { \"a: hush\" = 1 }", "must have names of"),
        ("headers = { a = \"hush\\nb: c\" }", "one line of ASCII"),
        ("headers = { Content-MD5 = \"hush\" }", "cannot set `content-md5`"),
        ("headers = { Authorization = \"hush\" }\nusername = \"ann\"", "when there is a `username`"),
        ("client_ca_certificate_pem = \"hush\"", "holds no certificate"),
        ("client_private_key_pem = \"hush\"", "needs `client_certificate_pem`"),
    ] {
        let address = if argument.starts_with("address") { "" } else { "address = \"URL/state\"" };
        let (server, project) = set_up(&format!("{address}\n{argument}"));
        let error = project.run("plan").exits(1).stderr;
        assert_has(&error, cause);
        assert!(!error.contains("hush") && server.contents().requests.is_empty(), "{error}");
    }
}

#[test]
fn a_query_tells_two_states_apart() {
    let server = HttpServer::start(&Project::empty());
    server.script(|_, _| Some(Reply::new(403, "")));
    let error =
        |address: &str| project_on(&server, &format!("address = {address:?}")).run("state pull").exits(1).stderr;
    assert_ne!(error("URL/state?env=a&team=x"), error("URL/state?env=b&team=x"));
    assert_eq!(error("URL/state?env=a&team=x"), error("http://ann:secret@HOST/state?team=x&env=a"));
}

#[test]
fn there_is_one_workspace() {
    let (server, project) = set_up(LOCKING);
    assert_eq!(project.ok("workspace list").trim(), "* default");
    project.fails("workspace new blue", "The http backend has no workspaces");
    project.with("TF_WORKSPACE", "blue").run("apply -auto-approve").exits(1);
    assert!(server.contents().states.is_empty());
}

#[test]
fn another_configuration_reads_the_outputs() {
    let (server, project) = set_up(LOCKING);
    project.ok("apply -auto-approve");
    let reader = Project::applied(&format!(
        r#"data "terraform_remote_state" "a" {{
          backend = "http"
          config  = {{ address = {:?} }}
        }}
        output "word" {{ value = data.terraform_remote_state.a.outputs.word }}"#,
        server.url("/state")
    ));
    assert_eq!(reader.ok("output -raw word"), "hello");
}
