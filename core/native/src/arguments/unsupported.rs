//! OpenTofu's commands and flags that Yuba lacks, so that each is refused by name and not as a typing mistake.

use yuba_lang::Diagnostic;

const USE_TOFU: &str = "Use OpenTofu for this: the two work on the same files.";

/// `path` is the whole command, as in `state replace-provider`.
pub fn command(path: &str) -> Option<Diagnostic> {
    let help = match path {
        "import" => "Write an `import` block, then plan and apply.",
        "refresh" => "Use `yuba apply -refresh-only`.",
        "taint" => "Use `yuba apply -replace=ADDRESS`.",
        "env" => "Use `yuba workspace`.",
        "fmt" | "get" | "login" | "logout" | "metadata" | "providers" | "test" | "untaint" => USE_TOFU,
        "state replace-provider" => USE_TOFU,
        _ => return None,
    };
    Some(Diagnostic::error("Unsupported command").detail(format!("Yuba does not have OpenTofu's `{path}`.")).help(help))
}

pub fn flag(path: &str, name: &str) -> Option<Diagnostic> {
    let help = match (path, name) {
        (_, "show-sensitive") => "`yuba show -json` and `yuba output NAME` print sensitive values.",
        (_, "consolidate-warnings" | "consolidate-errors" | "deprecation") => "`-compact-warnings` shortens warnings.",
        (_, "state-out" | "backup-out" | "ignore-remote-version" | "test-directory") => USE_TOFU,
        ("init", "from-module") => USE_TOFU,
        ("plan", "generate-config-out") | ("show", "config" | "module") => USE_TOFU,
        ("graph", "type" | "draw-cycles" | "module-depth" | "verbose") => "`-plan=FILE` draws any saved plan.",
        ("", "install-autocomplete" | "uninstall-autocomplete") => "Use `yuba completions SHELL`.",
        _ => return None,
    };
    Some(Diagnostic::error("Unsupported flag").detail(format!("Yuba does not have OpenTofu's `-{name}`.")).help(help))
}
