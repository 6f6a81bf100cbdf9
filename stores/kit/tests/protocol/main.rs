//! What the library promises to authors and clients, seen from the socket of a real process.
#![expect(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail its test")]

mod client;
mod memory;

use std::fs;
use std::process::ExitCode;

use client::{AS_PLUGIN, COOKIE, NAME, Plugin, command, error, state, until};
use libtest_mimic::{Arguments, Trial};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use yuba_store::wire::{self, Done, Range, StateName, WriteChunk};

macro_rules! trials {
    ($($name:ident,)*) => {
        vec![$(Trial::test(stringify!($name), || {
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on($name());
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    if std::env::var_os(AS_PLUGIN).is_some() {
        return yuba_store::serve::<memory::Memory>(NAME);
    }
    let trials = trials![
        says_what_it_is_and_what_it_cannot_speak,
        is_a_provider_with_one_store,
        decodes_each_type_of_argument,
        refuses_arguments_that_do_not_fit,
        splits_and_joins_states,
        writes_nothing_of_a_faulty_stream,
        refuses_calls_that_name_no_state,
        names_the_holder_of_a_lock,
        lists_default_once_and_first,
        blanks_secrets_out_of_errors_and_survives_a_panic,
        ignores_ctrl_c_and_ends_a_write_before_shutting_down,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

async fn plain() -> Plugin {
    Plugin::configured(json!({"name": "a"})).await
}

/// Each piece is a start, an end and the bytes.
fn stream(workspace: &str, total_length: i64, pieces: &[(i64, i64, &'static str)]) -> Vec<WriteChunk> {
    let mut meta = Some(state(workspace));
    let chunk = |&(start, end, text): &(i64, i64, &'static str)| WriteChunk {
        meta: meta.take(),
        bytes: text.into(),
        total_length,
        range: Some(Range { start, end }),
    };
    pieces.iter().map(chunk).collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

async fn says_what_it_is_and_what_it_cannot_speak() {
    for (environment, words) in [
        (vec![], "`backend \"memory\"` starts it"),
        (vec![], "name (required)"),
        (vec![COOKIE, ("PLUGIN_PROTOCOL_VERSIONS", "4,5")], "protocol 6"),
        (vec![COOKIE, ("PLUGIN_CLIENT_CERT", "a certificate")], "does not offer TLS"),
    ] {
        let output = command().envs(environment).output().unwrap();
        assert_eq!((output.status.code(), output.stdout), (Some(1), vec![]));
        assert_has(&String::from_utf8_lossy(&output.stderr), words);
    }
}

async fn is_a_provider_with_one_store() {
    let plugin = Plugin::start().await;
    let offer: wire::Offer = plugin.call("GetProviderSchema", ()).await.unwrap();
    assert_eq!(offer.provider.unwrap().block.unwrap().attributes, []);
    let [store] = &offer.stores[..] else { panic!("{:?}", offer.stores) };
    let attributes = store.schema.clone().unwrap().block.unwrap().attributes;
    let flags = |a: &wire::Attribute| format!("{} {} {} {} {}", a.name, a.ty, a.required, a.optional, a.sensitive);
    assert_eq!(store.name, NAME);
    assert_eq!(flags(&attributes[0]), r#"name "string" true false false"#);
    assert_eq!(flags(&attributes[1]), r#"token "string" false true true"#);
    assert_eq!(
        flags(&attributes[5].nested.as_ref().unwrap().attributes[1]),
        r#"tags ["map","string"] false true true"#
    );
    for method in ["ValidateProviderConfig", "ConfigureProvider", "StopProvider"] {
        assert_eq!(plugin.call::<Done>(method, ()).await.unwrap(), Done::default());
    }
    assert_eq!(plugin.call::<()>("ReadResource", ()).await.unwrap_err().code(), tonic::Code::Unimplemented);
}

async fn decodes_each_type_of_argument() {
    for (share, shown) in [(json!(3), "3.0"), (json!(0.5), "0.5"), (json!("0.1"), "0.1")] {
        let role = json!({"name": "r", "tags": null});
        let config = json!({"name": "é", "token": null, "fast": true, "share": share, "zones": ["a"], "role": role});
        let wire::Place { place } = Plugin::configured(config).await.call(wire::PLACE, ()).await.unwrap();
        assert_eq!(place, format!(r#"(Some("é"), Some(true), Some({shown}), Some(["a"]), Some("r"))"#));
    }
}

async fn refuses_arguments_that_do_not_fit() {
    let plugin = Plugin::start().await;
    let pack = |config| rmp_serde::to_vec(&config).unwrap();
    for (msgpack, words) in [
        (pack(json!({"name": null})), "`name` is required."),
        (pack(json!({"name": "a", "role": {}})), "`role.name` is required."),
        (pack(json!({"name": "a", "zones": ["a", null]})), "`zones` must be a list of strings."),
        (pack(json!({"name": "a", "fats": true})), "`fats` is not an argument"),
        (pack(json!({"name": "picky", "token": "hunter2"})), "`token` cannot be (sensitive)."),
        (pack(json!("hunter2")), "not an object of known values"),
        (b"\x81\xa4name\xd4\0\0".to_vec(), "not an object of known values"),
        (b"\x81\xa4name\xdb\xff\xff\xff\xff".to_vec(), "not an object of known values"),
        (b"\x81\xa1a".repeat(100_000), "not an object of known values"),
    ] {
        assert_has(&error(&plugin.configure(msgpack).await.diagnostics), words);
    }
    assert_has(&error(&plugin.read(state("a")).await[0].diagnostics), "not configured");
}

async fn splits_and_joins_states() {
    let plugin = plain().await;
    let shape =
        |chunk: wire::ReadChunk| (chunk.total_length, chunk.range.map(|range| (range.start, range.end)).unwrap());
    assert_eq!(Vec::from_iter(plugin.read(state("a")).await.into_iter().map(shape)), [(0, (0, 0))]);
    assert_eq!(plugin.write(stream("a", 9, &[(0, 4, "01234"), (5, 8, "5678")])).await, []);
    assert_eq!(plugin.text("a").await, "012345678");
    let shapes = Vec::from_iter(plugin.read(state("a")).await.into_iter().map(shape));
    assert_eq!(shapes, [(9, (0, 3)), (9, (4, 7)), (9, (8, 8))]);
    // An end that lies after the last byte is understood too.
    assert_eq!(plugin.write(stream("a", 4, &[(0, 2, "ab"), (2, 4, "cd")])).await, []);
    assert_eq!(plugin.text("a").await, "abcd");
}

async fn writes_nothing_of_a_faulty_stream() {
    let plugin = plain().await;
    plugin.write(stream("a", 3, &[(0, 2, "old")])).await;
    let whole = || stream("a", 4, &[(0, 1, "ab"), (2, 3, "cd")]);
    let changed = |index: usize, change: fn(&mut WriteChunk)| {
        let mut chunks = whole();
        change(&mut chunks[index]);
        chunks
    };
    for (chunks, words) in [
        (vec![], "no first chunk"),
        (changed(0, |chunk| chunk.meta = None), "no first chunk"),
        (changed(1, |chunk| chunk.meta = Some(state("b"))), "different states"),
        (changed(1, |chunk| chunk.total_length = 5), "different states"),
        (stream("a", 4, &[(0, 1, "ab")]), "2 bytes arrived of a state of 4"),
        (stream("a", 1, &[(0, 1, "ab")]), "2 bytes arrived of a state of 1"),
        (stream("a", -1, &[(0, 1, "ab")]), "of a state of -1"),
        (stream("a", i64::MAX, &[(0, 1, "ab")]), "2 bytes arrived"),
        (stream("a", 4, &[(2, 3, "cd"), (0, 1, "ab")]), "another range"),
    ] {
        assert_has(&error(&plugin.write(chunks).await), words);
        assert_eq!(plugin.text("a").await, "old");
    }
}

async fn refuses_calls_that_name_no_state() {
    let plugin = plain().await;
    let other = StateName { type_name: "disk".into(), ..state("a") };
    assert_has(&error(&plugin.read(other).await[0].diagnostics), "but no `disk`");
    assert_has(&error(&plugin.call::<Done>("DeleteState", state("")).await.unwrap().diagnostics), "cannot be empty");
}

async fn names_the_holder_of_a_lock() {
    let plugin = plain().await;
    let asked = wire::Lock { type_name: NAME.into(), state_id: "a".into(), operation: "apply".into() };
    let lock = async || plugin.call::<wire::Locked>("LockState", asked.clone()).await.unwrap();
    let (first, second) = (lock().await, lock().await);
    assert_has(&error(&second.diagnostics), "The state is locked: ada@");
    assert_has(&error(&second.diagnostics), &format!("for apply (lock {}).", first.lock_id));
    assert_has(&error(&second.diagnostics), &format!("`yuba force-unlock {}`.", first.lock_id));
    assert_eq!((first.lock_id.len(), second.lock_id.len()), (36, 0));
    let unlock = wire::Unlock { type_name: NAME.into(), state_id: "a".into(), lock_id: first.lock_id.clone() };
    assert_eq!(plugin.call::<Done>("UnlockState", unlock).await.unwrap(), Done::default());
    let third = lock().await;
    assert!(third.diagnostics.is_empty() && third.lock_id != first.lock_id);
}

async fn lists_default_once_and_first() {
    let plugin = plain().await;
    let asked = wire::GetStates { type_name: NAME.into() };
    let list = async || plugin.call::<wire::States>("GetStates", asked.clone()).await.unwrap().state_ids;
    assert_eq!(list().await, ["default"]);
    for workspace in ["z", "default", "a/'b"] {
        plugin.write(stream(workspace, 1, &[(0, 0, "x")])).await;
    }
    assert_eq!(list().await, ["default", "a/'b", "z"]);
}

async fn blanks_secrets_out_of_errors_and_survives_a_panic() {
    let role = json!({"name": "r", "tags": {"key": "hunter\"2 and more"}});
    let plugin = Plugin::configured(json!({"name": "a", "token": "hunter\"2", "role": role})).await;
    let failure = async |workspace| error(&plugin.read(state(workspace)).await[0].diagnostics);
    assert_eq!(failure("panics").await, "Cannot read the state: The store panicked: lost (sensitive).");
    assert_has(&failure("tells").await, r#": Some("(sensitive)") and Some({"key": "(sensitive)"})."#);
    let log = fs::read_to_string(plugin.folder.path().join("log")).unwrap();
    assert!(log.contains("memory.rs") && !log.contains("hunter"), "{log}");
}

async fn ignores_ctrl_c_and_ends_a_write_before_shutting_down() {
    let mut plugin = plain().await;
    let file = |name| plugin.folder.path().join(name);
    let (begun, go, written) = (file("begun"), file("go"), file("written"));
    // The client gives up on the write, which is under way.
    tokio::select! {
        answer = plugin.write(stream("waits", 3, &[(0, 2, "new")])) => panic!("{answer:?}"),
        () = until(|| begun.exists()) => {}
    }
    kill_process(Pid::from_child(&plugin.child), Signal::INT).unwrap();
    assert_eq!(plugin.text("waits").await, "");
    plugin.call::<()>(wire::SHUTDOWN, ()).await.unwrap();
    fs::write(go, "").unwrap();
    until(|| plugin.child.try_wait().unwrap().is_some()).await;
    assert!(plugin.child.wait().unwrap().success());
    assert_eq!(fs::read_to_string(written).unwrap(), "new");
}
