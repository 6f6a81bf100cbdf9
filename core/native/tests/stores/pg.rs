//! What is particular to the pg store: its table, its advisory locks, and how it connects.

use std::fs::{self, Permissions};
use std::io::Read;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use crate::kind::{PROMPT, backend_block, require_plugin, tofu, tofu_command};
use crate::mirror::{eventually, isolated, mirror};
use crate::project::{GREETING, Project, Ran, answer, assert_has};
use crate::servers::Postgres;

const PASSWORD: &str = Postgres::PASSWORD;
const LOCKED: &str = "The state is locked";
const TOFU_LOCKED: &str = "Error acquiring the state lock";
const NAMES: &str = "SELECT name FROM terraform_remote_state.states ORDER BY name";

struct Database {
    server: Postgres,
    home: Project,
}

impl Database {
    fn start() -> Database {
        require_plugin("pg");
        let home = Project::empty();
        Database { server: Postgres::start(&home), home }
    }

    /// Whatever `arguments` leave out, the environment still leads to this server and to no one's own files.
    fn project(&self, arguments: &str) -> Project {
        let project = isolated(GREETING).with("PGHOST", "127.0.0.1").with("PGPORT", &self.server.port().to_string());
        project.write("backend.tf", backend_block("pg", arguments));
        let home = project.path("");
        project.with("HOME", home.to_str().unwrap())
    }

    fn reached_by(&self, conn_str: &str) -> Project {
        self.project(&format!("conn_str = {conn_str:?}"))
    }

    /// A folder for Yuba and one for `tofu`. Neither has seen `init`.
    fn colleagues(&self, arguments: &str) -> (Project, Project) {
        let arguments = format!("conn_str = {:?}\n{arguments}", self.server.url());
        (self.project(&arguments), self.project(&arguments))
    }

    fn wait_for(&self, sql: &str, expected: &str) {
        let seen = eventually(|| (self.server.query(sql) == expected).then_some(()));
        assert!(seen.is_some(), "{sql} gives {:?}", self.server.query(sql));
    }
}

/// `init` and then `apply`, up to the first that fails.
fn apply(project: &Project, word: &str) -> Ran {
    let init = project.run("init");
    if init.code == Some(0) { project.run(&format!("apply -auto-approve -var word={word}")) } else { init }
}

fn tofu_apply(project: &Project, word: &str) {
    tofu(project, "init").exits(0);
    tofu(project, &format!("apply -auto-approve -var word={word}")).exits(0);
}

#[track_caller]
fn assert_tofu_sees(project: &Project, word: &str) {
    tofu(project, "init").exits(0);
    assert_eq!(tofu(project, "output -raw word").exits(0).stdout, word);
}

fn tofu_asking(project: &Project) -> Child {
    let mut child = tofu_command(project, "apply -var word=theirs").spawn().unwrap();
    let (mut seen, mut byte) = (Vec::new(), [0]);
    while !seen.ends_with(PROMPT.as_bytes()) {
        child.stdout.as_mut().unwrap().read_exact(&mut byte).expect("tofu did not ask");
        seen.extend(byte);
    }
    child
}

#[test]
fn either_tool_makes_the_same_table() {
    let layout = "SELECT column_name || ' ' || data_type || is_nullable || coalesce(column_default, '') \
                  FROM information_schema.columns WHERE table_name = 'states' \
                  UNION ALL SELECT indexdef FROM pg_indexes WHERE tablename = 'states' \
                  UNION ALL SELECT schemaname || sequencename || data_type FROM pg_sequences ORDER BY 1";
    let database = Database::start();
    let (ours, theirs) = database.colleagues("");
    apply(&ours, "ours").exits(0);
    let made_by_yuba = database.server.query(layout);
    assert_tofu_sees(&theirs, "ours");

    database.server.query("DROP SCHEMA terraform_remote_state CASCADE; DROP SEQUENCE global_states_id_seq");
    tofu_apply(&theirs, "theirs");
    assert_eq!(database.server.query(layout), made_by_yuba);
    ours.ok("plan -detailed-exitcode -var word=theirs");
}

#[test]
fn each_tool_sees_and_deletes_the_others_workspaces() {
    let database = Database::start();
    let (ours, theirs) = database.colleagues("");
    ours.ok("init");
    ours.ok("workspace new a$1:b");
    ours.ok("apply -auto-approve -var word=ours");
    tofu(&theirs, "init").exits(0);
    tofu(&theirs, "workspace select a$1:b").exits(0);
    assert_tofu_sees(&theirs, "ours");
    tofu(&theirs, "workspace new green").exits(0);
    tofu_apply(&theirs, "theirs");

    ours.ok("workspace select green");
    assert_eq!(ours.ok("workspace list"), "  default\n  a$1:b\n* green\n");
    ours.ok("plan -detailed-exitcode -var word=theirs");
    tofu(&theirs, "workspace delete -force a$1:b").exits(0);
    assert_eq!(database.server.query(NAMES), "green");
    ours.ok("workspace select default");
    ours.ok("workspace delete -force green");
    assert_eq!(database.server.query(NAMES), "");
}

#[test]
fn names_with_quotes_stay_names() {
    let database = Database::start();
    let (ours, theirs) = database.colleagues(
        r#"schema_name = "Our \"team\"; --"
        table_name = "it's a/b.$1 é"
        index_name = "by\\\" name""#,
    );
    ours.ok("init");
    tofu(&theirs, "init").exits(0);
    // With no row yet, the lock's key is made from these names.
    let holder = ours.start_until("apply -var word=ours", PROMPT);
    assert_has(&tofu(&theirs, "plan").exits(1).stderr, TOFU_LOCKED);
    answer(holder, "yes\n").exits(0);
    assert_tofu_sees(&theirs, "ours");

    let table = r#""Our ""team""; --"."it's a/b.$1 é""#;
    database.server.query(&format!("INSERT INTO {table} (name, data) SELECT 'o''ne \"/', data FROM {table}"));
    assert_has(&ours.ok("workspace list"), "o'ne \"/");

    let (alone, _) = database.colleagues("schema_name = \"a\\\"b\"\ntable_name = \"c'd\"\nindex_name = \"e\\\"f\"");
    apply(&alone, "alone").exits(0);
    assert_eq!(
        database.server.query("SELECT schemaname, tablename FROM pg_indexes WHERE indexname = 'e\"f'"),
        "a\"b|c'd"
    );
}

#[test]
fn a_first_apply_locks_out_both_tools_but_not_yubas_other_workspaces() {
    let database = Database::start();
    let (ours, theirs) = database.colleagues("");
    let (rival, _) = database.colleagues("");
    ours.ok("init");
    rival.ok("init");
    tofu(&theirs, "init").exits(0);

    let holder = tofu_asking(&theirs);
    ours.fails("plan", LOCKED);
    ours.fails("plan", "first state");
    answer(holder, "no\n").exits(1);
    assert_eq!(database.server.query(NAMES), "");

    let holder = ours.start_until("apply", PROMPT);
    assert_has(&tofu(&theirs, "plan").exits(1).stderr, TOFU_LOCKED);
    rival.fails("plan", LOCKED);
    rival.ok("workspace new blue");
    rival.ok("apply -auto-approve");
    answer(holder, "yes\n").exits(0);
    assert_eq!(database.server.query(NAMES), "blue\ndefault");
}

#[test]
fn the_lock_moves_to_the_row_once_there_is_one() {
    let database = Database::start();
    let (ours, theirs) = database.colleagues("");
    let slow = "resource \"time_sleep\" \"b\" {\ncreate_duration = \"10m\"\ndepends_on = [terraform_data.a]\n}";
    ours.write("slow.tf", slow);
    ours.ok(&format!("init -plugin-dir='{}'", mirror()));
    tofu(&theirs, "init").exits(0);

    let mut holder = ours.command("apply -auto-approve").spawn().unwrap();
    database.wait_for(NAMES, "default");
    let row_is_locked = "SELECT count(*) FROM pg_locks JOIN terraform_remote_state.states ON objid::bigint = id \
                         WHERE locktype = 'advisory' AND classid = 0";
    assert_eq!(database.server.query(row_is_locked), "1");
    assert_has(&tofu(&theirs, "plan").exits(1).stderr, TOFU_LOCKED);

    database.wait_for("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ShareLock'", "0");
    assert_has(&tofu(&theirs, "plan").exits(1).stderr, "Workspace is already locked");
    tofu(&theirs, "workspace new blue").exits(0);
    tofu_apply(&theirs, "theirs");

    holder.kill().and_then(|()| holder.wait()).unwrap();
    database.wait_for("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'", "0");
}

#[test]
fn first_applies_in_many_workspaces_make_the_table_at_once() {
    let database = Database::start();
    let in_workspace = |index| database.colleagues("").0.with("TF_WORKSPACE", &format!("w{index}"));
    let projects: Vec<_> = (0..20).map(in_workspace).collect();
    std::thread::scope(|scope| {
        for project in &projects {
            scope.spawn(|| apply(project, "ours").exits(0));
        }
    });
    assert_eq!(database.server.query("SELECT count(*) FROM terraform_remote_state.states WHERE data ~ 'ours'"), "20");
}

#[test]
fn a_refusal_names_the_session_and_force_unlock_cannot_end_it() {
    let database = Database::start();
    let (ours, rival) = database.colleagues("");
    apply(&ours, "old").exits(0);
    rival.ok("init");
    rival.fails("force-unlock -force 1", "not locked");

    let ours = ours.with("USER", "ada");
    let holder = ours.start_until("apply -var word=new", PROMPT);
    let session = database.server.query("SELECT DISTINCT pid FROM pg_locks WHERE locktype = 'advisory'");
    let refusal = rival.run("plan").exits(1).stderr;
    for part in [LOCKED, "ada@", &format!("session {session}"), "force-unlock cannot end"] {
        assert_has(&refusal, part);
    }
    assert!(!refusal.contains("yuba force-unlock"), "{refusal}");
    rival.fails(&format!("force-unlock -force {session}"), &format!("pg_terminate_backend({session})"));
    rival.fails("plan", LOCKED);
    answer(holder, "yes\n").exits(0);
}

#[test]
fn a_run_that_lost_its_connection_writes_nothing() {
    let database = Database::start();
    let (ours, theirs) = database.colleagues("");
    apply(&ours, "old").exits(0);
    let holder = ours.start_until("apply -var word=new", PROMPT);
    database.server.query("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'");
    database.wait_for("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'", "0");
    assert_has(&answer(holder, "yes\n").exits(1).stderr, "was lost, and the lock with it");
    assert_tofu_sees(&theirs, "old");
}

#[test]
fn the_environment_configures_both_tools_alike() {
    let database = Database::start();
    let configured = || {
        let variables = [
            ("PG_CONN_STR", "dbname = 'postgres' statement_timeout=5\\ min"),
            ("PG_SCHEMA_NAME", "team"),
            ("PG_TABLE_NAME", "kept"),
            ("PG_INDEX_NAME", "unwanted"),
            ("PG_SKIP_INDEX_CREATION", "1"),
            ("PGDATABASE", "overridden"),
            ("PGUSER", Postgres::USER),
            ("PGPASSWORD", PASSWORD),
            ("PGSSLMODE", "disable"),
        ];
        variables.into_iter().fold(database.project(""), |project, (name, value)| project.with(name, value))
    };
    apply(&configured(), "ours").exits(0);
    assert_eq!(database.server.query("SELECT name, to_regclass('team.unwanted') FROM team.kept"), "default|");
    assert_tofu_sees(&configured(), "ours");

    let refused = |name, value| apply(&configured().with(name, value), "no").exits(1).stderr;
    assert_has(&refused("PG_SKIP_TABLE_CREATION", "perhaps"), "PG_SKIP_TABLE_CREATION");
    assert_has(&refused("PGSSLCRL", "revoked.pem"), "does not support PGSSLCRL");
    assert_has(&refused("PGSSLMODE", "prefer"), "must be disable, require, verify-ca or verify-full");
    assert_has(&refused("PG_CONN_STR", "target_session_attrs=primary"), "target_session_attrs is not supported");
}

#[test]
fn a_password_may_hold_anything() {
    let database = Database::start();
    database.server.query(r"CREATE ROLE odd LOGIN SUPERUSER PASSWORD 'a:b@/?#% ''\é'");
    let in_url = "postgresql://odd:a%3Ab%40%2F%3F%23%25%20%27%5C%C3%A9@127.0.0.1/postgres?sslmode=disable";
    let quoted = r"user=odd password='a:b@/?#% \'\\é' dbname=postgres sslmode=disable";
    for (conn_str, word) in [(in_url, "url"), (quoted, "quoted")] {
        apply(&database.reached_by(conn_str), word).exits(0);
        assert_tofu_sees(&database.reached_by(conn_str), word);
    }

    let project = database.reached_by("postgres://odd@/postgres?sslmode=disable");
    project.write(".pgpass", "\u{feff}# notes\r\n*:1:*:odd:wrong\r\n127.0.0.1:*:postgres:odd:a\\:b@/?#% '\\\\é\r\n");
    let set_mode = |mode| fs::set_permissions(project.path(".pgpass"), Permissions::from_mode(mode)).unwrap();
    set_mode(0o644);
    assert_has(&apply(&project, "file").exits(1).stderr, "the server wants a password");
    set_mode(0o600);
    apply(&project, "file").exits(0);
    assert_tofu_sees(&project, "file");
}

#[test]
fn no_error_shows_a_piece_of_the_password() {
    let database = Database::start();
    let server = format!("127.0.0.1:{}", database.server.port());
    let cases = [
        (format!("postgres://keeper:hush1hush2@{server}/postgres?sslmode=disable"), "password authentication failed"),
        (format!("postgres://keeper:hush1/hush2@{server}/postgres"), "out of place"),
        (format!("postgres://{server}?hush1=hush2@{server}"), "out of place"),
        (format!("postgres://keeper:hush1#hush2@{server}/postgres"), "out of place"),
        (format!("postgres://keeper:hush1%zhush2@{server}/postgres"), "no valid escape"),
        (format!("postgres:/keeper:hush1hush2@{server}/postgres?sslmode=disable"), "neither"),
        ("postgres://127.0.0.1:hush1hush2".into(), "The port"),
        ("user=keeper password=hush1 hush2".into(), "neither"),
        ("user=keeper password='hush1 hush2".into(), "never closed"),
        ("user= password=hush1hush2 sslmode=disable".into(), "runs into the next"),
        ("host=127.0.0.1;Password=hush1hush2".into(), "runs into the next"),
        (format!("user=keeper dbname=postgres sslmode=disable password={PASSWORD} hush1=hush2"), "does not know"),
    ];
    for (conn_str, cause) in cases {
        for project in [database.reached_by(&conn_str), database.project("").with("PG_CONN_STR", &conn_str)] {
            let ran = apply(&project.with("TF_LOG", "trace"), "no").exits(1);
            assert_has(&ran.stderr, cause);
            let printed = ran.stdout + &ran.stderr;
            assert!(!printed.contains("hush") && !printed.contains(PASSWORD), "{printed}");
        }
    }
}

#[test]
fn a_role_needs_only_the_rights_for_what_it_does() {
    let database = Database::start();
    let (owner, _) = database.colleagues("");
    let (skipping, _) = database.colleagues("skip_table_creation = true\nskip_index_creation = true");
    assert_has(&apply(&skipping, "no").exits(1).stderr, "does not exist");
    apply(&owner, "old").exits(0);

    database.server.query(
        "CREATE ROLE guest LOGIN PASSWORD 'guest-secret'; GRANT USAGE ON SCHEMA terraform_remote_state TO guest; \
         GRANT SELECT ON terraform_remote_state.states TO guest",
    );
    let guest = database.reached_by("user=guest password=guest-secret dbname=postgres sslmode=disable");
    guest.ok("init");
    guest.ok("plan -detailed-exitcode -var word=old");
    let holder = owner.start_until("apply -var word=new", PROMPT);
    guest.fails("plan", "as keeper");
    answer(holder, "yes\n").exits(0);
    guest.fails("apply -auto-approve", "permission denied");
}

#[test]
fn a_server_that_never_answers_is_given_up_on() {
    require_plugin("pg");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let conn_str = format!("postgres://keeper@{}/postgres?connect_timeout=1", silent.local_addr().unwrap());
    let project = isolated(GREETING);
    project.write("backend.tf", backend_block("pg", &format!("conn_str = {conn_str:?}")));
    let home = project.path("");
    assert_has(&apply(&project.with("HOME", home.to_str().unwrap()), "no").exits(1).stderr, "no answer in 1 s");
}

/// Makes `NAME.crt` and `NAME.key`, self-signed unless `flags` name an authority.
fn certify(home: &Project, name: &str, flags: &str) {
    let line = format!(
        "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
         -subj /CN={name} -out {name}.crt -keyout {name}.key {flags}"
    );
    let output = Command::new("openssl").args(line.split_whitespace()).current_dir(home.path("")).output();
    Ran::from(output.expect("`openssl` is not on PATH. Run these tests with `./dev test`")).exits(0);
}

#[test]
fn each_sslmode_checks_what_it_does_in_tofu() {
    let mut database = Database::start();
    let home = &database.home;
    let issued = "-CA authority.crt -CAkey authority.key -addext basicConstraints=CA:FALSE";
    certify(home, "authority", "");
    certify(home, "server", &format!("{issued} -addext subjectAltName=DNS:localhost"));
    certify(home, "keeper", issued);
    certify(home, "lone", "-addext subjectAltName=IP:127.0.0.1");
    let files = home.path("").display().to_string();

    // `None` for a connection that works, and otherwise the cause.
    let check = |database: &Database, settings: &str, cause: Option<&str>| {
        let conn_str = format!("user=keeper dbname=postgres password={PASSWORD} {}", settings.replace("./", &files));
        let (ours, theirs) =
            (apply(&database.reached_by(&conn_str), "a"), tofu(&database.reached_by(&conn_str), "init"));
        let code = Some(i32::from(cause.is_some()));
        assert_eq!((ours.code, theirs.code), (code, code), "{settings}\n{}{}", ours.stderr, theirs.stderr);
        assert_has(&ours.stderr, cause.unwrap_or_default());
    };
    let serve = |database: &mut Database, name: &str, method: &str| {
        database.server.put("data/server.crt", &database.home.read(&format!("{name}.crt")));
        database.server.put("data/server.key", &database.home.read(&format!("{name}.key")));
        database.server.put("data/authority.crt", &database.home.read("authority.crt"));
        database.server.put("data/postgresql.auto.conf", "ssl = on\nssl_ca_file = 'authority.crt'\n");
        database.server.put("data/pg_hba.conf", &format!("hostssl all all 127.0.0.1/32 {method}\n"));
        database.server.restart();
    };

    check(&database, "", Some("does not offer TLS"));
    serve(&mut database, "server", "scram-sha-256");
    check(&database, "", None);
    check(&database, "sslmode=disable", Some("no encryption"));
    check(&database, "sslmode=require sslrootcert=./lone.crt", Some("UnknownIssuer"));
    check(&database, "sslmode=verify-ca", Some("UnknownIssuer"));
    check(&database, "sslmode=verify-ca sslrootcert=./absent.crt", Some("cannot be read"));
    check(&database, "sslmode=verify-ca sslrootcert=./authority.crt", None);
    check(&database, "sslmode=verify-full sslrootcert=./authority.crt", Some("not valid for name"));
    check(&database, "sslmode=verify-full sslrootcert=./authority.crt host=localhost", None);

    serve(&mut database, "lone", "cert");
    let identity = "sslcert=./keeper.crt sslkey=./keeper.key sslmode=verify-full";
    check(&database, "", Some("client certificate"));
    check(&database, &format!("{identity} sslrootcert=./lone.crt"), None);
    check(&database, &format!("{identity} sslrootcert=./authority.crt"), Some("invalid peer certificate"));
}
