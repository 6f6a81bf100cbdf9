//! What is particular to the `s3` store: its keys, lock files, arguments and credentials.

mod scripted;

use std::io::Read;
use std::process::Child;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use self::scripted::{Objects, Request, Scripted, bucket, error};
use crate::kind::{BUCKET, Kind, Server, Store, aws_environment, backend_block, require_plugin, tofu, tofu_command};
use crate::mirror::isolated;
use crate::project::{GREETING, Project, assert_has};

const APPLY: &str = "apply -auto-approve";
const ROLE: &str = "arn:aws:iam::111122223333:role/states";

/// A project whose every AWS endpoint is `address`. Its home folder is its own.
fn project(address: &str, arguments: &str) -> Project {
    require_plugin("s3");
    let project = isolated(GREETING);
    configure(&project, arguments);
    let home = project.path("");
    let project = project.with("HOME", home.to_str().unwrap()).with("AWS_REGION", "us-east-1");
    aws_environment(address).iter().fold(project, |project, (name, value)| project.with(name, value))
}

fn configure(project: &Project, arguments: &str) {
    let mut lines = vec![arguments.to_owned()];
    for (name, value) in
        [("bucket", format!("{BUCKET:?}")), ("key", "\"state\"".into()), ("use_path_style", "true".into())]
    {
        if !arguments.lines().any(|line| line.trim().starts_with(&format!("{name} ="))) {
            lines.push(format!("{name} = {value}"));
        }
    }
    project.write("backend.tf", backend_block("s3", &lines.join("\n")));
    std::fs::remove_dir_all(project.path(".terraform")).ok();
}

/// Standard error of the first of `init` and `apply` to fail.
#[track_caller]
fn refusal(project: &Project) -> String {
    let init = project.run("init");
    (if init.code == Some(0) { project.run(APPLY) } else { init }).exits(1).stderr
}

#[track_caller]
fn apply(project: &Project) {
    project.ok("init");
    project.ok(APPLY);
}

fn without_keys(project: Project) -> Project {
    project.with("AWS_ACCESS_KEY_ID", "").with("AWS_SECRET_ACCESS_KEY", "")
}

fn workspaces(listing: &str) -> Vec<&str> {
    listing.split_whitespace().filter(|word| *word != "*").collect()
}

/// moto, with an empty bucket.
struct Aws {
    address: String,
    client: ureq::Agent,
    _store: Store,
    _home: Project,
}

impl Aws {
    fn start() -> Aws {
        let home = Project::empty();
        let store = Kind::S3.set_up(&home);
        let Server::Moto(moto) = &store.server else { panic!("s3 runs on moto") };
        let client = ureq::Agent::config_builder().proxy(None).build().new_agent();
        Aws { address: moto.address.clone(), client, _store: store, _home: home }
    }

    fn project(&self, arguments: &str) -> Project {
        project(&self.address, arguments)
    }

    fn url(&self, key: &str) -> String {
        let segments: Vec<_> =
            key.split('/').map(|part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string()).collect();
        format!("http://{}/{BUCKET}/{}", self.address, segments.join("/"))
    }

    /// moto checks no signature, but keeps private objects from a request that has none.
    fn get(&self, key: &str, query: &str) -> Option<ureq::http::Response<ureq::Body>> {
        let signature = "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/s3/aws4_request";
        self.client.get(self.url(key) + query).header("Authorization", signature).call().ok()
    }

    fn text(&self, key: &str, query: &str) -> Option<String> {
        Some(self.get(key, query)?.body_mut().read_to_string().unwrap())
    }

    fn put(&self, key: &str, content: &str) {
        self.client.put(self.url(key)).content_type("application/json").send(content).unwrap();
    }

    fn lock(&self) -> Option<Value> {
        Some(serde_json::from_str(&self.text("state.tflock", "")?).unwrap())
    }
}

/// STS's answer, which grants the key `ROLE-KEY`.
fn grant_role(request: &Request, _: &mut Objects) -> Option<(u16, String)> {
    let action = request.body.strip_prefix("Action=")?.split('&').next()?;
    let credentials = "<Credentials><AccessKeyId>ROLE-KEY</AccessKeyId><SecretAccessKey>s</SecretAccessKey>\
        <SessionToken>role-token</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials>";
    Some((200, format!("<{action}Response><{action}Result>{credentials}</{action}Result></{action}Response>")))
}

#[test]
fn each_tool_lists_and_reads_the_workspaces_of_the_other() {
    let aws = Aws::start();
    // Not workspaces of this key.
    for key in ["env:/other/another-key", "env:/held/team/a.tflock", "env:/too/deep/team/b", "other/team/cc"] {
        aws.put(key, "{}");
    }
    for (key, prefix, folder) in [
        ("team/a", "", "env:/"),
        ("team/b", "workspace_key_prefix = \"x/y\"", "x/y/"),
        ("team/c", "workspace_key_prefix = \"\"", ""),
    ] {
        let project = aws.project(&format!("key = {key:?}\nuse_lockfile = true\n{prefix}"));
        tofu(&project, "init").exits(0);
        tofu(&project, "workspace new theirs").exits(0);
        tofu(&project, "apply -auto-approve -var word=tofu").exits(0);
        project.ok("init");
        assert_eq!(project.ok("output -raw word"), "tofu");
        project.ok("workspace new ours");
        project.ok("apply -auto-approve -var word=yuba");

        assert_eq!(tofu(&project, "output -raw word").exits(0).stdout, "yuba");
        assert_has(&aws.text(&format!("{folder}ours/{key}"), "").unwrap(), "yuba");
        assert_eq!(workspaces(&project.ok("workspace list")), ["default", "ours", "theirs"]);
        project.ok("workspace delete -force theirs");
        assert_eq!(workspaces(&tofu(&project, "workspace list").exits(0).stdout), ["default", "ours"]);
    }
}

#[test]
fn a_listing_goes_on_past_its_first_page() {
    let mut second = false;
    let server = Scripted::start(move |request, _| {
        (request.line.trim_end_matches('/') == "GET /states").then(|| {
            let (name, more) = match second {
                false => ("first", "<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>"),
                true => ("last", "<IsTruncated>false</IsTruncated>"),
            };
            second = !second;
            (
                200,
                format!("<ListBucketResult>{more}<Contents><Key>env:/{name}/state</Key></Contents></ListBucketResult>"),
            )
        })
    });
    let project = project(&server.address, "");
    project.ok("init");
    assert_eq!(workspaces(&project.ok("workspace list")), ["default", "first", "last"]);
}

#[test]
fn an_odd_key_stays_as_it_is() {
    let aws = Aws::start();
    let key = "it's \"a\"/b+c %2F 100%/<&?#>/состояние 状態";
    let project = aws.project(&format!("key = {key:?}\nworkspace_key_prefix = \"a+b c\"\nuse_lockfile = true"));
    apply(&project);
    project.ok("workspace new a+b");
    project.ok("apply -auto-approve -var word=named");

    assert_has(&aws.text(key, "").unwrap(), "hello");
    assert_has(&aws.text(&format!("a+b c/a+b/{key}"), "").unwrap(), "named");
    assert_eq!(workspaces(&project.ok("workspace list")), ["default", "a+b"]);
    tofu(&project, "init").exits(0);
    assert_eq!(tofu(&project, "output -raw word").exits(0).stdout, "named");
}

/// Terragrunt gives the unit at its root such a key.
#[test]
fn a_key_that_starts_with_a_dot_is_tidied_only_in_a_named_workspace() {
    let server = Scripted::start(|_, _| None);
    let project = project(&server.address, "key = \"./state\"");
    apply(&project);
    project.ok("workspace new named");
    assert_has(&server.last("PUT /states/./state").body, "hello");
    assert_has(&server.last("PUT /states/env%3A/named/state").body, "lineage");
}

fn stop(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn each_tool_forces_open_the_lock_of_the_other() {
    let aws = Aws::start();
    let project = aws.project("use_lockfile = true\nlock_tags = { kind = \"a lock\" }");
    tofu(&project, "init").exits(0);
    project.ok("init");

    let waiting = project.start_until("apply", "Enter a value");
    let lock = aws.lock().unwrap();
    let id = lock["ID"].as_str().unwrap();
    assert_eq!(lock["Path"], "states/state");
    assert_has(&aws.text("state.tflock", "?tagging").unwrap(), "<Value>a lock</Value>");
    assert_has(&tofu(&project, "plan").exits(1).stderr, id);
    tofu(&project, &format!("force-unlock -force {id}")).exits(0);
    assert_eq!(aws.lock(), None);
    stop(waiting);

    let mut waiting = tofu_command(&project, "apply").spawn().unwrap();
    let (mut seen, mut byte) = (Vec::new(), [0]);
    while !seen.ends_with(b"Enter a value") {
        waiting.stdout.as_mut().unwrap().read_exact(&mut byte).unwrap();
        seen.extend(byte);
    }
    stop(waiting);
    let lock = aws.lock().unwrap();
    let id = lock["ID"].as_str().unwrap();
    project.fails("plan", id);
    project.fails("force-unlock -force another-id", "not another-id");
    assert_eq!(aws.lock().as_ref(), Some(&lock));
    project.ok(&format!("force-unlock -force {id}"));
    assert_eq!(aws.lock(), None);
    project.fails(&format!("force-unlock -force {id}"), "not locked");
}

#[test]
fn a_lock_file_that_cannot_be_read_still_holds() {
    let aws = Aws::start();
    let project = aws.project("use_lockfile = true");
    project.ok("init");
    aws.put("state.tflock", "not JSON");
    project.fails(APPLY, "locked");
    project.fails("force-unlock -force some-id", "names no lock id");

    configure(&project, "");
    apply(&project);
    project.fails("force-unlock -force some-id", "use_lockfile is not set");
    assert_eq!(aws.text("state.tflock", "").unwrap(), "not JSON");
}

#[test]
fn a_lock_is_ours_even_if_the_answer_was_lost() {
    // The lock is stored each time, but the answer says otherwise.
    let server = Scripted::start(|request, objects| {
        (request.line == "PUT /states/state.tflock" && bucket(request, objects).0 == 200)
            .then(|| error(500, "InternalError", ""))
    });
    for retries in [0, 5] {
        let project = project(&server.address, &format!("use_lockfile = true\nmax_retries = {retries}"));
        let before = server.requests("DELETE /states/state.tflock").len();
        apply(&project);
        assert!(server.requests("DELETE /states/state.tflock").len() > before);
    }
}

#[test]
fn a_lock_is_released_on_a_server_without_conditional_deletes() {
    let server = Scripted::start(|request, _| {
        request.headers.contains_key("if-match").then(|| error(501, "NotImplemented", ""))
    });
    let project = project(&server.address, "use_lockfile = true");
    apply(&project);
    project.ok(APPLY);
    assert_eq!(server.requests("DELETE /states/state.tflock")[0].headers["if-match"], "\"tag\"");
}

#[test]
fn a_retried_release_leaves_the_next_holders_lock() {
    let mut released = false;
    let server = Scripted::start(move |request, objects| {
        (request.line == "DELETE /states/state.tflock").then(|| {
            objects.insert("/states/state.tflock".into(), r#"{"ID": "the-next-holder"}"#.into());
            match std::mem::replace(&mut released, true) {
                false => error(500, "InternalError", ""),
                true => error(412, "PreconditionFailed", ""),
            }
        })
    });
    apply(&project(&server.address, "use_lockfile = true"));
    let deletes = server.requests("DELETE /states/state.tflock");
    assert!(deletes.len() > 1 && deletes.iter().all(|delete| delete.headers.contains_key("if-match")), "{deletes:?}");
}

#[test]
fn a_conflict_means_that_the_lock_is_held() {
    let server = Scripted::start(|request, _| {
        (request.line == "PUT /states/state.tflock").then(|| error(409, "ConditionalRequestConflict", ""))
    });
    assert_has(&refusal(&project(&server.address, "use_lockfile = true")), "The state is locked");
    assert!(server.requests("PUT /states/state").is_empty());
}

#[test]
fn a_missing_bucket_is_not_an_empty_state() {
    let aws = Aws::start();
    for locking in ["true", "false"] {
        let project = aws.project(&format!("bucket = \"missing\"\nuse_lockfile = {locking}"));
        assert_has(&refusal(&project), "the bucket does not exist");
    }
    let not_s3 = Scripted::start(|_, _| Some((404, "<html>Not found</html>".into())));
    assert_has(&refusal(&project(&not_s3.address, "")), "HTTP 404");
}

#[test]
fn an_argument_that_is_not_honoured_is_refused_by_name() {
    let server = Scripted::start(|_, _| None);
    for (arguments, named) in [
        ("dynamodb_table = \"locks\"", "`dynamodb_table` is not supported"),
        ("dynamodb_table = \"locks\"\nuse_lockfile = true", "`dynamodb_table` is not supported"),
        ("insecure = true", "`insecure` is not supported"),
        ("kms_key_id = \"alias/states\"", "`kms_key_id` has no effect without encrypt"),
        ("encrypt = true\nsse_customer_key = \"short\"", "32 bytes in base64"),
        ("key = \"/state\"", "`key` must not start or end with a slash"),
        ("max_retries = -1", "`max_retries` must be"),
        ("access_key = \"alone\"", "`secret_key` must be set"),
        ("profile = \"absent\"", "\"absent\", which is not in"),
        ("custom_ca_bundle = \"main.tf\"", "holds no certificate"),
        ("assume_role = { role_arn = \"r\", duration = \"1d\" }", "`assume_role.duration` must be"),
        ("assume_role = { role_arn = \"r\" }\nexternal_id = \"x\"", "`external_id` cannot be set together"),
    ] {
        assert_has(&refusal(&project(&server.address, arguments)), named);
    }
    assert!(server.seen.lock().unwrap().is_empty());
}

#[test]
fn encryption_acl_and_tags_reach_the_object() {
    let aws = Aws::start();
    let header = |name| aws.get("state", "").unwrap().headers()[name].to_str().unwrap().to_owned();
    let project = aws.project("encrypt = true\nacl = \"public-read\"\nstate_tags = { \"a b\" = \"c+d=é\" }");
    apply(&project);
    assert_eq!(header("x-amz-server-side-encryption"), "AES256");
    assert_has(&aws.text("state", "?acl").unwrap(), "AllUsers");
    assert_has(&aws.text("state", "?tagging").unwrap(), "<Key>a b</Key>");
    assert_has(&aws.text("state", "?tagging").unwrap(), "<Value>c+d=é</Value>");

    configure(&project, "encrypt = true\nkms_key_id = \"alias/states\"");
    project.ok("init");
    project.ok("apply -auto-approve -var word=again");
    assert_eq!(header("x-amz-server-side-encryption"), "aws:kms");
    assert_eq!(header("x-amz-server-side-encryption-aws-kms-key-id"), "alias/states");
}

#[test]
fn a_customer_key_goes_with_every_read_and_write_and_checksums_can_be_left_out() {
    let zeros = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";
    for skip in [false, true] {
        let server = Scripted::start(|_, _| None);
        let arguments = format!("encrypt = true\nuse_lockfile = true\nskip_s3_checksum = {skip}");
        apply(&project(&server.address, &arguments).with("AWS_SSE_CUSTOMER_KEY", zeros));
        for line in ["GET /states/state", "PUT /states/state", "GET /states/state.tflock", "PUT /states/state.tflock"] {
            let headers = server.last(line).headers;
            assert_eq!(headers["x-amz-server-side-encryption-customer-key"], zeros);
            assert_eq!(headers["x-amz-server-side-encryption-customer-key-md5"], "cLyPS3KoaSFGi/joRB3OUQ==");
            assert_eq!(headers.keys().any(|name| name.contains("checksum")), !skip, "{line}");
        }
    }
}

#[test]
fn credentials_are_looked_for_in_opentofus_order() {
    let server = Scripted::start(|_, _| None);
    let signer = |arguments: &str, change: &dyn Fn(Project) -> Project, key: &str| {
        let project = change(project(&server.address, arguments));
        let keys = |id| format!("aws_access_key_id = {id}\r\naws_secret_access_key = secret\r\n");
        project
            .write(".aws/credentials", format!("\u{feff}[default]\r\n{}[team]\r\n{}", keys("DEFAULT"), keys("TEAM")));
        project.write("other", format!("[team]\n{}", keys("OTHER")));
        project.write("keys.json", r#"{"Version": 1, "AccessKeyId": "PROCESS", "SecretAccessKey": "secret"}"#);
        project.write(".aws/config", "[profile run]\ncredential_process = cat ~/keys.json\n");
        project.ok("init");
        project.ok(&format!("{APPLY} -var word={}", server.seen.lock().unwrap().len()));
        server.assert_signed_by(key);
    };
    signer("access_key = \"GIVEN\"\nsecret_key = \"secret\"\nprofile = \"team\"", &|project| project, "GIVEN");
    signer("profile = \"team\"", &|project| project, "TEAM");
    signer("profile = \"team\"\nshared_credentials_files = [\"$HOME/other\"]", &|project| project, "OTHER");
    signer("profile = \"run\"", &|project| project, "PROCESS");
    signer("", &|project| project.with("AWS_PROFILE", "team"), "test-key-id");
    signer("", &|project| without_keys(project).with("AWS_PROFILE", "team"), "TEAM");
    signer("", &without_keys, "DEFAULT");
    assert_has(&refusal(&without_keys(project(&server.address, ""))), "no AWS credentials were found");
}

#[test]
fn a_container_gives_credentials() {
    let server = Scripted::start(|request, _| {
        let keys =
            r#"{"AccessKeyId": "TASK", "SecretAccessKey": "s", "Token": "t", "Expiration": "2099-01-01T00:00:00Z"}"#;
        (request.line == "GET /task").then(|| (200, keys.into()))
    });
    let address = format!("http://{}/task", server.address);
    apply(&without_keys(project(&server.address, "")).with("AWS_CONTAINER_CREDENTIALS_FULL_URI", &address));
    server.assert_signed_by("TASK");
}

#[test]
fn a_single_sign_on_session_gives_credentials() {
    let server = Scripted::start(|request, _| {
        let keys =
            r#"{"accessKeyId": "SSO", "secretAccessKey": "s", "sessionToken": "t", "expiration": 4070908800000}"#;
        (request.line == "GET /federation/credentials").then(|| (200, format!(r#"{{"roleCredentials": {keys}}}"#)))
    });
    let url = format!("http://{}", server.address);
    let project =
        project(&server.address, "profile = \"p\"").with("AWS_ENDPOINT_URL_SSO", &url).with("HTTPS_PROXY", &url);
    let profile = "[profile p]\nsso_session = x\nsso_account_id = 1\nsso_role_name = r";
    project
        .write(".aws/config", format!("{profile}\n[sso-session x]\nsso_region = us-east-1\nsso_start_url = {url}\n"));
    assert_has(&refusal(&project), "run `aws sso login`");

    // The file's name is the SHA-1 of the session's.
    let session = r#"{"accessToken": "signed-in", "expiresAt": "2099-01-01T00:00:00Z"}"#;
    project.write(".aws/sso/cache/11f6ad8ec52a2984abaafd7c3b516503785c2072.json", session);
    apply(&project);
    server.assert_signed_by("SSO");
}

#[test]
fn an_assumed_role_decides_the_account() {
    let aws = Aws::start();
    let role = format!("assume_role = {{ role_arn = {ROLE:?}, duration = \"1h30m\" }}");
    let project = aws.project(&format!("{role}\nallowed_account_ids = [\"111122223333\"]"));
    apply(&project);
    tofu(&project, "init").exits(0);
    assert_eq!(tofu(&project, "output -raw word").exits(0).stdout, "hello");

    let without_role = aws.project("allowed_account_ids = [\"111122223333\"]\nskip_requesting_account_id = true");
    assert_has(&refusal(&without_role), "`allowed_account_ids` rules out 123456789012");
    let older = aws.project(&format!("role_arn = {ROLE:?}\nforbidden_account_ids = [\"111122223333\"]"));
    assert_has(&refusal(&older), "`forbidden_account_ids` rules out 111122223333");
}

#[test]
fn a_role_is_asked_of_the_configured_sts() {
    let nested = r#"assume_role = { role_arn = "arn:r", session_name = "n", external_id = "e", duration = "1h30m", policy = "p", policy_arns = ["a"], tags = { k = "v" }, transitive_tag_keys = ["k"] }"#;
    let everything = "RoleSessionName=n ExternalId=e DurationSeconds=5400 Policy=p PolicyArns.member.1.arn=a \
        Tags.member.1.Value=v TransitiveTagKeys.member.1=k";
    for (arguments, token_file, sent) in [
        (nested, "", everything),
        ("assume_role_with_web_identity = { web_identity_token = \"given\" }", "", "WebIdentityToken=given"),
        ("", "token", "WebIdentityToken=in-file RoleArn=from-variable"),
    ] {
        let (server, sts) = (Scripted::start(|_, _| None), Scripted::start(grant_role));
        let arguments = format!("{arguments}\nendpoints = {{ sts = \"http://{}\" }}", sts.address);
        let mut project = project(&server.address, &arguments).with("AWS_ROLE_ARN", "from-variable");
        if !token_file.is_empty() {
            project = without_keys(project).with("AWS_WEB_IDENTITY_TOKEN_FILE", token_file);
        }
        project.write("token", "in-file\n");
        apply(&project);
        server.assert_signed_by("ROLE-KEY");
        let body = sts.last("POST /").body;
        assert!(sent.split_whitespace().all(|pair| body.split('&').any(|seen| seen == pair)), "{body}");
    }
}

#[test]
fn so_is_the_role_of_a_profile() {
    require_plugin("s3");
    let (server, sts) = (Scripted::start(|_, _| None), Scripted::start(grant_role));
    // The profile names the server here, since for its role the SDK would put the environment's endpoint first.
    let project = isolated(GREETING).with("AWS_EC2_METADATA_DISABLED", "true").with("AWS_REGION", "us-east-1");
    let files = "shared_config_files = [\"aws\"]\nshared_credentials_files = [\"absent\"]";
    configure(&project, &format!("profile = \"role\"\n{files}\nsts_endpoint = \"http://{}\"", sts.address));
    let base = "[profile base]\naws_access_key_id = BASE\naws_secret_access_key = secret";
    let role = format!("[profile role]\nrole_arn = r\nsource_profile = base\nendpoint_url = http://{}", server.address);
    project.write("aws", format!("{base}\n{role}\n"));
    apply(&project);
    assert_has(&sts.last("POST /").headers["authorization"], "Credential=BASE/");
    server.assert_signed_by("ROLE-KEY");
}

#[test]
fn a_request_goes_through_the_proxy() {
    let proxy = Scripted::start(|_, _| None);
    // The usual spellings of loopback bypass a proxy.
    let endpoint = format!("http://{}", proxy.address.replace("127.0.0.1", "[::ffff:7f00:1]"));
    apply(&project(&proxy.address, &format!("endpoint = {endpoint:?}\nhttp_proxy = \"me:word@{}\"", proxy.address)));
    let request = proxy.last(&format!("PUT {endpoint}/states/state"));
    assert_eq!(request.headers["proxy-authorization"], "Basic bWU6d29yZA==");
}

#[test]
fn an_error_holds_no_credential() {
    let server = Scripted::start(|request, _| Some(error(403, "SignatureDoesNotMatch", &format!("{request:?}"))));
    let address = &server.address;
    for (arguments, cause) in [
        (String::new(), "the secret key is wrong"),
        (format!("assume_role = {{ role_arn = {ROLE:?} }}"), "cannot assume the role"),
        ("assume_role_with_web_identity = { role_arn = \"r\" }".into(), "cannot assume the role"),
        ("profile = \"role\"".into(), "no credentials from profile"),
        ("profile = \"run\"".into(), "external process exited"),
    ] {
        let project =
            project(address, &arguments).with("AWS_SESSION_TOKEN", "hush").with("AWS_WEB_IDENTITY_TOKEN", "hush");
        let profiles = "[profile run]\ncredential_process = echo hush >&2 && false\n\
            [profile role]\nrole_arn = r\ncredential_source = Environment\n";
        project.write(".aws/config", profiles);
        let said = refusal(&project);
        assert_has(&said, cause);
        assert!(
            !["hush", "test-key-id", "test-secret-key", "Signature="].iter().any(|secret| said.contains(secret)),
            "{said}"
        );
    }
    for (name, cause) in [("AWS_ENDPOINT_URL_S3", "without a user"), ("HTTPS_PROXY", "`https_proxy`")] {
        let said = refusal(&project(address, "").with(name, &format!("http://me:hush hush@{address}")));
        assert_has(&said, cause);
        assert!(!said.contains("hush"), "{said}");
    }
}
