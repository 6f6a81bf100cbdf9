//! `hashicorp/local`. A simulated file lies in the cloud, over the project's files, which are only ever read.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use yuba_engine::provider::Problem;
use yuba_lang::{Diagnostic, FileKind, Folder, clean_path};
use yuba_value::{Type, Value, json};

use super::utility::{self, Fixed, invalid, needs_one_of};
use super::{Behaviour, Bound, Call, Draft, at, signature, text};
use crate::cloud::{CloudFile, file_key};

const CONTENTS: [&str; 4] = ["content", "sensitive_content", "content_base64", "source"];
const PERMISSIONS: [&str; 2] = ["file_permission", "directory_permission"];

pub(super) fn behaviours(ty: &str) -> Vec<&'static dyn Behaviour> {
    utility::with(match ty {
        "local_file" | "local_sensitive_file" => {
            &[&File, &Fixed(&CONTENTS), &Fixed(&PERMISSIONS), &Fixed(&["filename"])]
        }
        "local_command" => &[&Command],
        _ => &[],
    })
}

struct File;
struct Command;

impl Behaviour for File {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        let is_resource = config.get("source").is_some();
        if !is_resource {
            return Ok(());
        }
        let is_mode =
            |mode: &str| (3..=4).contains(&mode.len()) && u32::from_str_radix(mode, 8).is_ok_and(|n| n <= 0o777);
        if let Some(name) = PERMISSIONS.iter().find(|name| text(config, name).is_some_and(|mode| !is_mode(mode))) {
            return Err(at(name, invalid(format!("`{name}` is three or four octal digits, up to \"0777\"."))));
        }
        let offered = Vec::from_iter(CONTENTS.into_iter().filter(|name| config.get(name).is_some()));
        match Vec::from_iter(offered.iter().filter(|name| text(config, name).is_some()))[..] {
            [first, second, ..] => Err(at(first, invalid(format!("`{first}` and `{second}` cannot both be set.")))),
            _ => needs_one_of(config, &offered),
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        if call.prior.is_null() {
            set_hashes(&content(call)?, object);
        }
        Ok(())
    }

    fn file(&self, call: &Call) -> Result<Option<CloudFile>, Problem> {
        let name = text(call.config, "filename").cloned().unwrap_or_default();
        let mut folders = name.match_indices('/').filter_map(|(end, _)| name.get(..end)).filter(|to| !to.is_empty());
        let is_file = |to: &str| {
            call.folder.kind(to) == Some(FileKind::File) || call.cloud.get(&file_key(&path(call, to))).is_some()
        };
        if name.is_empty() || folders.any(is_file) || call.folder.kind(&name) == Some(FileKind::Folder) {
            let detail = "`filename` names a folder, or leads through a file.";
            return Err(Diagnostic::error("Cannot write the simulated file").detail(detail).into());
        }
        let copy = text(call.config, "source").and_then(|source| read(call, source));
        let copy = copy.map(|bytes| BASE64_STANDARD.encode(bytes));
        Ok(Some(CloudFile { path: path(call, &name), copy, hides: project_hash(call.folder, &name) }))
    }

    /// To the real provider, a file with other content is not the one that it wrote.
    fn has_expired(&self, call: &Call, _found: &Value) -> bool {
        let bytes = text(call.prior, "filename").and_then(|name| read(call, name));
        bytes.is_none_or(|bytes| text(call.prior, "id").is_none_or(|id| *id != sha1(&bytes)))
    }

    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let bytes = read(call, &object.text("filename").unwrap_or_default()).ok_or_else(|| unreadable("filename"))?;
        object.set("content", Value::string(String::from_utf8_lossy(&bytes).as_ref()));
        object.set("content_base64", Value::string(BASE64_STANDARD.encode(&bytes)));
        set_hashes(&bytes, object);
        Ok(())
    }
}

impl Behaviour for Command {
    fn answer(&self, _call: &Call, _object: &mut Draft) -> Result<(), Problem> {
        Err(Diagnostic::error("Not in the simulation")
            .detail("`local_command` runs a program, which the simulation never does.")
            .help("Put the program's output in a variable or a file.")
            .into())
    }
}

/// From the folder that the cloud belongs to, so that units agree on it and the project may move.
fn path(call: &Call, name: &str) -> String {
    let absolute = call.folder.absolute(name);
    clean_path(&format!("{}/{}", call.unit, crate::stores::relative_to(&call.folder.path, &absolute)))
}

fn project_file(folder: &Folder, name: &str) -> Option<Vec<u8>> {
    folder.kind(name).filter(|kind| *kind == FileKind::File).and_then(|_| folder.read(name).ok())
}

fn project_hash(folder: &Folder, name: &str) -> Option<String> {
    project_file(folder, name).map(|bytes| sha1(&bytes))
}

/// Whichever was written last: the simulated file or the project's.
fn read(call: &Call, name: &str) -> Option<Vec<u8>> {
    let object = call.cloud.get(&file_key(&path(call, name)));
    match object.and_then(|object| Some((object.file.as_ref()?, &object.attributes))) {
        Some((file, attributes)) if file.hides == project_hash(call.folder, name) => match &file.copy {
            Some(copy) => BASE64_STANDARD.decode(copy).ok(),
            None => inline_content(&json::decode_implied(attributes).ok()?),
        },
        _ => project_file(call.folder, name),
    }
}

fn content(call: &Call) -> Result<Vec<u8>, Problem> {
    match text(call.config, "source") {
        Some(source) => read(call, source).ok_or_else(|| unreadable("source")),
        None => inline_content(call.config).ok_or_else(|| invalid("`content_base64` is not Base64.").into()),
    }
}

fn inline_content(object: &Value) -> Option<Vec<u8>> {
    match (text(object, "content").or(text(object, "sensitive_content")), text(object, "content_base64")) {
        (Some(plain), _) => Some(plain.as_bytes().into()),
        (None, encoded) => BASE64_STANDARD.decode(encoded?.as_str().replace(['\r', '\n'], "")).ok(),
    }
}

fn unreadable(argument: &str) -> Problem {
    let detail = format!("`{argument}` names neither a simulated file nor a readable one of the project.");
    Diagnostic::error("Cannot read the file").detail(detail).into()
}

fn sha1(bytes: &[u8]) -> String {
    hex::encode(Sha1::digest(bytes))
}

fn set_hashes(bytes: &[u8], object: &mut Draft) {
    let (sha256, sha512) = (Sha256::digest(bytes), Sha512::digest(bytes));
    for (name, hash) in [
        ("id", sha1(bytes)),
        ("content_md5", hex::encode(Md5::digest(bytes))),
        ("content_sha1", sha1(bytes)),
        ("content_sha256", hex::encode(sha256)),
        ("content_sha512", hex::encode(sha512)),
        ("content_base64sha256", BASE64_STANDARD.encode(sha256)),
        ("content_base64sha512", BASE64_STANDARD.encode(sha512)),
    ] {
        object.set(name, Value::string(hash));
    }
}

pub(super) fn direxists(folder: &Folder) -> Bound<'_> {
    let call = Box::new(|arguments: &[Value]| is_folder(arguments, folder));
    Bound { name: "direxists", signature: || signature("path", Type::String, Type::Bool), call }
}

fn is_folder(arguments: &[Value], folder: &Folder) -> Result<Value, Diagnostic> {
    match arguments.first().and_then(Value::as_str).and_then(|path| folder.kind(path)) {
        Some(FileKind::File | FileKind::Other) => Err(invalid("`path` names something that is not a folder.")),
        kind => Ok(kind.is_some().into()),
    }
}
