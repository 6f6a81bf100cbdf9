//! Terragrunt's own functions: paths, the environment, and other Terragrunt files.

use std::ops::RangeInclusive;

use yuba_lang::syntax::Name;
use yuba_lang::{Diagnostic, FileKind};
use yuba_value::{Str, Type, Value, convert};

use super::scope::FileScope;
use super::settings::Located;
use super::{FILE_NAME, paths};

/// These run programs, contact services, or describe a run of Terragrunt itself.
pub const UNSUPPORTED: &[&str] = &[
    "constraint_check",
    "get_aws_account_alias",
    "get_aws_account_id",
    "get_aws_caller_identity_arn",
    "get_aws_caller_identity_user_id",
    "get_default_retryable_errors",
    "get_platform",
    "get_terraform_cli_args",
    "get_terraform_command",
    "get_terraform_commands_that_need_input",
    "get_terraform_commands_that_need_locking",
    "get_terraform_commands_that_need_parallelism",
    "get_terraform_commands_that_need_vars",
    "get_terragrunt_source_cli_flag",
    "get_working_dir",
    "read_tfvars_file",
    "run_cmd",
    "sops_decrypt_file",
];

/// A call. Where a function has parameters, the first is text and the second is what to answer if nothing is found.
struct Call<'a> {
    scope: &'a FileScope<'a>,
    text: Option<Str>,
    fallback: Option<&'a Value>,
}

type Answer = Result<Value, Diagnostic>;
type Function = (RangeInclusive<usize>, fn(&Call) -> Answer);

fn function(name: &str) -> Option<Function> {
    Some(match name {
        "get_terragrunt_dir" => (0..=0, |call| text(&call.scope.folder)),
        "get_original_terragrunt_dir" => (0..=0, |call| text(&call.scope.session.unit)),
        "get_parent_terragrunt_dir" => (0..=1, |call| text(call.included()?)),
        "path_relative_to_include" => (0..=1, |call| text(&paths::relative(call.included()?, &call.scope.folder))),
        "path_relative_from_include" => (0..=1, |call| text(&paths::relative(&call.scope.folder, call.included()?))),
        "get_repo_root" => (0..=0, |call| text(&call.repository()?)),
        "get_path_from_repo_root" => (0..=0, |call| text(&paths::relative(&call.repository()?, &call.scope.folder))),
        "get_path_to_repo_root" => (0..=0, |call| text(&paths::relative(&call.scope.folder, &call.repository()?))),
        "mark_as_read" => (1..=1, |call| text(call.text.as_deref().unwrap_or_default())),
        "find_in_parent_folders" => (0..=2, find_in_parent_folders),
        "get_env" => (1..=2, get_env),
        "read_terragrunt_config" => (1..=2, read_terragrunt_config),
        _ => return None,
    })
}

pub(super) fn call(scope: &FileScope, name: &Name, arguments: &[Value]) -> Option<Answer> {
    let (arity, run) = function(&name.text)?;
    let answer = || {
        if !arity.contains(&arguments.len()) {
            let (least, most) = arity.into_inner();
            let wanted = if least == most { least.to_string() } else { format!("{least} to {most}") };
            let detail = format!("`{}` takes {wanted}, and was given {}.", name.text, arguments.len());
            return Err(Diagnostic::error("Wrong number of arguments").detail(detail));
        }
        let first = arguments.first().map(|value| Located { value: value.clone(), span: name.span.clone() });
        if let Some(unknown) = first.as_ref().map(|first| &first.value).filter(|value| !value.is_known()) {
            return Ok(Value::unknown(Type::Any, unknown.origin()).with_marks(unknown.marks()));
        }
        let text = first.map(|first| first.text(&format!("{}(…)", name.text))).transpose()?;
        run(&Call { scope, text, fallback: arguments.get(1) })
    };
    Some(answer().map_err(|problem| problem.or_at(Some(&name.span))))
}

fn text(text: &str) -> Answer {
    Ok(text.into())
}

impl Call<'_> {
    fn kind(&self, path: &str) -> Option<FileKind> {
        self.scope.session.reader.stack.kind(path)
    }

    /// The folder of the included file that the call means, or this file's own when it includes none.
    fn included(&self) -> Result<&str, Diagnostic> {
        match &self.scope.includes[..] {
            [] => Ok(&self.scope.folder),
            [(_, only)] => Ok(only),
            several => {
                let named = several.iter().find(|(name, _)| Some(name) == self.text.as_ref());
                named.map(|(_, folder)| folder.as_str()).ok_or_else(|| {
                    let names: Vec<_> = several.iter().map(|(name, _)| name.as_str()).collect();
                    Diagnostic::error("Ambiguous include")
                        .detail("This file has several `include` blocks, so the call must name one.")
                        .help(format!("Pass one of \"{}\".", names.join("\", \"")))
                })
            }
        }
    }

    /// A project held in memory has no Git folder, and is all that there is.
    fn repository(&self) -> Result<String, Diagnostic> {
        let stack = &self.scope.session.reader.stack.path;
        let is_top =
            |folder: &String| self.kind(&paths::join(folder, ".git")).is_some() || (folder == "/" && stack == "/");
        paths::upwards(&self.scope.folder).find(is_top).ok_or_else(|| {
            Diagnostic::error("Not in a Git repository")
                .detail("Neither this folder nor any above it holds `.git`.")
                .help("Use `get_parent_terragrunt_dir()`, or run `git init` at the top of the project.")
        })
    }

    fn or_fallback_text(&self, found: Option<String>, missing: impl FnOnce() -> Diagnostic) -> Answer {
        if let Some(found) = found {
            return text(&found);
        }
        let fallback = convert(self.fallback.ok_or_else(missing)?, &Type::String).ok().filter(|text| !text.is_null());
        fallback.ok_or_else(|| Diagnostic::error("Invalid function argument").detail("The default must be a string."))
    }
}

fn find_in_parent_folders(call: &Call) -> Answer {
    let name = call.text.as_deref().unwrap_or(FILE_NAME);
    let mut candidates = paths::upwards(&call.scope.folder).skip(1).map(|folder| paths::join(&folder, name));
    call.or_fallback_text(candidates.find(|path| call.kind(path).is_some()), || {
        let folder = call.scope.session.name_of(&call.scope.folder);
        Diagnostic::error("File not found").detail(format!("No folder above {folder} holds {name}."))
    })
}

fn get_env(call: &Call) -> Answer {
    let name = call.text.clone().unwrap_or_default();
    call.or_fallback_text(call.scope.session.environment(&name), || {
        Diagnostic::error("Environment variable not set")
            .detail(format!("{name} is not set."))
            .help("Set it, or give `get_env` a default as its second argument.")
    })
}

fn read_terragrunt_config(call: &Call) -> Answer {
    let session = call.scope.session;
    let mut path = paths::join(&call.scope.folder, call.text.as_deref().unwrap_or_default());
    if call.kind(&path) == Some(FileKind::Folder) {
        path = paths::join(&path, FILE_NAME);
    }
    let missing =
        || Diagnostic::error("File not found").detail(format!("There is no file {}.", session.name_of(&path)));
    if call.kind(&path) != Some(FileKind::File) {
        return call.fallback.cloned().ok_or_else(missing);
    }
    session.config(&path).map_err(|problems| problems.into_iter().next().unwrap_or_else(missing))
}
