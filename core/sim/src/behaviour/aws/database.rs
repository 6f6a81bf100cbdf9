//! `aws_db_instance` and `aws_rds_cluster`: the version that really runs, the port, and the guards against deletion.

use yuba_engine::provider::Problem;
use yuba_value::{Str, Value};

use crate::behaviour::{Behaviour, Call, Draft, at, is_true, refusal, text};

struct Engine {
    name: &'static str,
    port: i64,
    /// What a short version resolves to. The first is the default.
    versions: &'static [&'static str],
}

const ENGINES: [Engine; 3] = [
    Engine { name: "mysql", port: 3306, versions: &["8.0.44", "8.4.7", "5.7.44"] },
    Engine { name: "mariadb", port: 3306, versions: &["11.4.8", "10.11.14", "10.6.23"] },
    Engine { name: "postgres", port: 5432, versions: &["17.6", "18.1", "16.10", "15.14", "14.19"] },
];

pub(super) struct Database;
pub(super) struct Cluster;

impl Behaviour for Database {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let name = object.text("engine").unwrap_or_default();
        let engine = ENGINES.iter().find(|engine| engine.name == name);
        let versions = engine.map_or(&[][..], |engine| engine.versions);
        engine.into_iter().for_each(|engine| object.resolve("port", engine.port));
        object.resolve("engine_version", versions.first().copied().unwrap_or("1.0"));
        if let Some(secrets) = object.0.get("master_user_secret").map(Value::ty)
            && let Some(element) = secrets.element().filter(|_| !is_true(call.config, "manage_master_user_password"))
        {
            object.resolve("master_user_secret", Value::list(element.clone(), []));
        }
        let asked = object.text("engine_version").unwrap_or_default();
        let running = text(call.prior, "engine_version_actual").map(Str::as_str);
        let mut candidates = running.into_iter().chain(versions.iter().copied());
        let is_edited = text(call.prior, "engine_version") != Some(&asked);
        // The real provider plans no change here, and then reports one; its old SDK lets that pass.
        if is_edited {
            object.set("engine_version_actual", candidates.find(|full| is_within(full, &asked)).unwrap_or(&asked));
        }
        Ok(())
    }

    fn delete(&self, object: &Value) -> Result<(), Problem> {
        if is_true(object, "deletion_protection") {
            let help = "Apply `deletion_protection = false` first.";
            return Err(at("deletion_protection", refusal("The database is protected against deletion.").help(help)));
        }
        if !is_true(object, "skip_final_snapshot") && text(object, "final_snapshot_identifier").is_none() {
            let help = "Apply `skip_final_snapshot = true` or a `final_snapshot_identifier` first.";
            return Err(refusal("Deleting the database takes a last snapshot, which has no name.").help(help).into());
        }
        Ok(())
    }

    /// A patch leaves `engine_version` as it was written; a jump to another version shows there too.
    fn tampered(&self, before: &Value, object: &mut Draft) {
        let (Some(asked), Some(actual)) = (object.text("engine_version"), object.text("engine_version_actual")) else {
            return;
        };
        match is_within(&actual, &asked) {
            true => {}
            false if text(before, "engine_version") == Some(&asked) => object.set("engine_version", actual.as_str()),
            false => object.set("engine_version_actual", asked.as_str()),
        }
    }
}

impl Behaviour for Cluster {
    fn apply(&self, _call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let is_postgres = object.text("engine").is_some_and(|engine| engine.contains("postgres"));
        let (port, version) = if is_postgres { (5432i64, "17.4") } else { (3306, "8.0.mysql_aurora.3.10.0") };
        object.resolve("port", port);
        object.resolve("engine_version", version);
        Ok(())
    }

    fn delete(&self, object: &Value) -> Result<(), Problem> {
        Database.delete(object)
    }
}

/// `8.0.44` is within `8.0`, and within itself.
fn is_within(full: &str, asked: &str) -> bool {
    full.strip_prefix(asked).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
