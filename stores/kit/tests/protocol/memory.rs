//! A store in memory, which misbehaves for workspaces of certain names.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use yuba_store::{Argument, Config, Error, Holder, Result, Store};

pub struct Memory {
    config: Config,
    states: Mutex<HashMap<String, Vec<u8>>>,
    locks: Mutex<HashMap<String, Vec<u8>>>,
}

impl Store for Memory {
    fn arguments() -> Vec<Argument> {
        let role = vec![Argument::string("name").required(), Argument::map("tags").sensitive()];
        vec![
            Argument::string("name").required(),
            Argument::string("token").sensitive(),
            Argument::bool("fast"),
            Argument::number("share"),
            Argument::list("zones"),
            Argument::object("role", role),
        ]
    }

    async fn open(config: Config) -> Result<Memory> {
        if config.string("name") == Some("picky") {
            return Err(Error::argument("token", format!("cannot be {}", config.string("token").unwrap())));
        }
        Ok(Memory { config, states: Mutex::default(), locks: Mutex::default() })
    }

    fn place(&self) -> String {
        let config = &self.config;
        let role = config.object("role").map(|role| role.string("name").unwrap().to_owned());
        format!(
            "{:?}",
            (config.string("name"), config.bool("fast"), config.number("share"), config.list("zones"), role)
        )
    }

    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>> {
        let (token, role) = (self.config.string("token"), self.config.object("role").unwrap_or_default());
        match workspace {
            "panics" => panic!("lost {}", token.unwrap()),
            "tells" => Err(Error::failed(format!("{token:?} and {:?}", role.map("tags")))),
            _ => Ok(self.states.lock().unwrap().get(workspace).cloned()),
        }
    }

    async fn write(&self, workspace: &str, bytes: Vec<u8>) -> Result<()> {
        if workspace == "waits" {
            std::fs::write("begun", "")?;
            while !std::fs::exists("go")? {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
            std::fs::write("written", &bytes)?;
        }
        self.states.lock().unwrap().insert(workspace.into(), bytes);
        Ok(())
    }

    async fn lock(&self, workspace: &str, holder: &Holder) -> Result<()> {
        let mut locks = self.locks.lock().unwrap();
        if let Some(json) = locks.get(workspace) {
            return Err(Error::Locked(Holder::from_json(json).map(Box::new)));
        }
        locks.insert(workspace.into(), holder.to_json());
        Ok(())
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<()> {
        let is_it = |name: &String, json: &mut Vec<u8>| name == workspace && Holder::from_json(json).unwrap().id == id;
        self.locks.lock().unwrap().extract_if(is_it).next().map(drop).ok_or_else(|| Error::failed("No such lock"))
    }

    async fn list(&self) -> Result<Vec<String>> {
        Ok(self.states.lock().unwrap().keys().cloned().collect())
    }

    async fn delete(&self, workspace: &str) -> Result<()> {
        self.states.lock().unwrap().remove(workspace);
        Ok(())
    }
}
