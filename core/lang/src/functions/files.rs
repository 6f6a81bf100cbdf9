//! Paths, and the files below the root module's folder or anywhere else that the world shows.

use std::io;

use yuba_value::{Type, Value};

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::encodings::to_base64;
use super::failure::{Failure, Outcome};
use super::glob;
use crate::{FileKind, clean_path, limits};

const PATH: &[Param] = &[Param::string("path")];
const FILE: Param = Param::string("path").outer_marks();

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "abspath",
        doc: "Makes a path absolute, starting from the root module's folder.",
        example: (r#"abspath("/srv/app/../db")"#, r#""/srv/db""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| Ok(Value::string(args.world.folder.absolute(args.string(0)))),
    },
    Builtin {
        name: "basename",
        doc: "Gives the last part of a path.",
        example: (r#"basename("net/main.tf")"#, r#""main.tf""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| {
            let last = args.string(0).rsplit('/').find(|part| !part.is_empty());
            Ok(last.unwrap_or(if args.string(0).is_empty() { "." } else { "/" }).into())
        },
    },
    Builtin {
        name: "dirname",
        doc: "Gives a path without its last part.",
        example: (r#"dirname("net/main.tf")"#, r#""net""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| Ok(Value::string(clean_path(args.string(0).trim_end_matches(|c| c != '/')))),
    },
    Builtin {
        name: "pathexpand",
        doc: "Replaces a leading `~` with the home folder.",
        example: (r#"pathexpand("~/.ssh")"#, r#""/home/user/.ssh""#),
        params: PATH,
        returns: Returns::STRING,
        run: |args| expanded(args).map(Value::string),
    },
    Builtin {
        name: "file",
        doc: "Reads a file of UTF-8 text.",
        example: (r#"file("hello.txt")"#, r#""Hello\n""#),
        params: &[FILE],
        returns: Returns::STRING,
        run: |args| read_text(args).map(Value::string),
    },
    Builtin {
        name: "filebase64",
        doc: "Reads any file, and writes its bytes in Base64.",
        example: (r#"filebase64("hello.txt")"#, r#""SGVsbG8K""#),
        params: &[FILE],
        returns: Returns::STRING,
        run: |args| Ok(to_base64(&read_at_most(args, limits::VALUE_WEIGHT)?)),
    },
    Builtin {
        name: "fileexists",
        doc: "Tells whether there is a file at a path.",
        example: (r#"fileexists("missing.txt")"#, "false"),
        params: &[FILE],
        returns: Returns::BOOL,
        run: |args| match args.world.folder.kind(&expanded(args)?) {
            None => Ok(false.into()),
            Some(FileKind::File) => Ok(true.into()),
            Some(_) => Err(not_a_file(args)),
        },
    },
    Builtin {
        name: "fileset",
        doc: "Finds the files below a folder that match a pattern of `*`, `**`, `?`, `[…]` and `{…,…}`.",
        example: (r#"fileset(".", "*.txt")"#, r#"["hello.txt"]"#),
        params: &[FILE, Param::string("pattern").outer_marks()],
        returns: Returns::of(|_| Ok(Type::set(Type::String))),
        run: |args| {
            let paths = glob::find(&args.world.folder.join(args.string(0)), args.string(1))?;
            Ok(Value::set(Type::String, paths.into_iter().map(Value::string)))
        },
    },
];

/// The first argument, with the home folder in place of `~`.
fn expanded(args: &Args) -> Outcome<String> {
    let Some(rest) = args.string(0).strip_prefix('~') else { return Ok(args.string(0).into()) };
    if !rest.is_empty() && !rest.starts_with(['/', '\\']) {
        return Err(Failure::at(0, "names another user's home folder, which cannot be looked up"));
    }
    let home = args.world.machine.variable("HOME").filter(|home| !home.is_empty());
    let home = home.ok_or_else(|| Failure::at(0, "starts with `~`, and HOME is not set"))?;
    Ok(clean_path(&format!("{home}/{rest}")))
}

fn not_a_file(args: &Args) -> Failure {
    Failure::at(0, "names a folder or a device, not a file").quoting(args.string(0))
}

/// The file that the first argument names.
pub(super) fn read(args: &Args) -> Outcome<Vec<u8>> {
    read_at_most(args, u64::MAX)
}

fn read_at_most(args: &Args, most: u64) -> Outcome<Vec<u8>> {
    let (folder, path) = (args.world.folder, expanded(args)?);
    if matches!(folder.kind(&path), Some(FileKind::Folder | FileKind::Other)) {
        return Err(not_a_file(args));
    }
    folder.read_at_most(&path, most).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => Failure::too_large(),
        io::ErrorKind::NotFound => Failure::at(0, "names no file").because(folder.display(&path)).help(
            "The file must exist before the plan. For one beside a module, start the path with `${path.module}/`.",
        ),
        _ => Failure::at(0, "names a file that cannot be read").because(format!("{}: {error}", folder.display(&path))),
    })
}

pub(super) fn read_text(args: &Args) -> Outcome<String> {
    String::from_utf8(read_at_most(args, limits::VALUE_WEIGHT)?).map_err(|_| {
        Failure::at(0, "names a file that is not UTF-8 text")
            .quoting(args.string(0))
            .help("Save a text file as UTF-8. `filebase64` reads any other file.")
    })
}
