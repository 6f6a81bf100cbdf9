//! How the command line and the environment are read, and how the command prints.

use std::fs::File;

use crate::project::{GREETING, Project, Ran, assert_has};

fn word(project: &Project, flags: &str) -> String {
    project.plan(flags)["variables"]["word"]["value"].as_str().unwrap().into()
}

#[test]
fn flags_take_go_spellings() {
    let project = Project::new(GREETING);
    for flags in ["-var word=a", "-var=word=a", "--var word=a", "--var=word=a", "-var word=b -var word=a"] {
        assert_eq!(word(&project, flags), "a", "{flags}");
    }
    assert_eq!(word(&project, "-var 'word=-x --y'"), "-x --y");
    project.run("plan -detailed-exitcode=true -lock -refresh=0 -lock-timeout 1m30s").exits(2);
    project.run("plan -detailed-exitcode -detailed-exitcode=false").exits(0);
}

#[test]
fn the_last_of_var_and_var_file_wins_over_the_environment() {
    let project = Project::new(GREETING).with("TF_VAR_word", "environment");
    project.write("a.tfvars", "word = \"file\"");
    assert_eq!(word(&project, ""), "environment");
    assert_eq!(word(&project, "-var word=flag -var-file a.tfvars"), "file");
    assert_eq!(word(&project, "-var-file a.tfvars -var word=flag"), "flag");
}

#[test]
fn tf_cli_args_come_before_the_typed_flags() {
    let project = Project::new(GREETING).with("TF_CLI_ARGS_plan", "-var 'word=for plan'");
    assert_eq!(word(&project, ""), "for plan");
    assert_eq!(word(&project, "-var word=typed"), "typed");
    let project = project.with("TF_CLI_ARGS", "-json");
    assert_eq!(project.json("validate")["valid"], true);
    project.with("TF_CLI_ARGS", "'open").fails("plan", "TF_CLI_ARGS");
    Project::applied(GREETING).with("TF_CLI_ARGS_state_list", "-state=other").fails("state list", "other");
}

#[test]
fn chdir_moves_everything() {
    let project = Project::empty();
    project.write("unit/main.tf", GREETING);
    project.ok("-chdir=unit apply -auto-approve");
    assert_eq!(project.names("unit"), ["main.tf", "terraform.tfstate"]);
    project.fails("-chdir=nowhere plan", "nowhere");
}

#[test]
fn a_bad_command_line_exits_with_1_and_names_the_cause() {
    let project = Project::new(GREETING);
    for (line, cause) in [
        ("", "Usage"),
        ("state", "Usage"),
        ("plna", "Did you mean `plan`?"),
        ("plan -traget=a.b", "Did you mean `-target`?"),
        ("plan -out", "`-out` needs a value"),
        ("plan stray", "stray"),
        ("plan -parallelism=0", "-parallelism"),
        ("plan -lock-timeout=5", "30s"),
        ("plan -lock=maybe", "`true` or `false`"),
        ("plan -json=maybe", "`true` or `false`"),
        ("plan -target=a", "`a` is not an address"),
        ("plan -target=a.b -exclude=a.c", "not both"),
        ("plan -destroy -refresh-only", "-refresh-only"),
        ("plan -refresh-only -refresh=false", "nothing to do"),
        ("plan -replace=data.a.b", "not a managed resource"),
        ("plan -proposals=ignore-drif", "Did you mean `ignore-drift`?"),
        ("import a.b id", "OpenTofu's `import`"),
        ("state replace-provider a b", "OpenTofu's `state replace-provider`"),
        ("plan -generate-config-out=x.tf", "OpenTofu's `-generate-config-out`"),
        ("init -from-module=x", "OpenTofu's `-from-module`"),
    ] {
        project.fails(line, cause);
    }
    assert_eq!(project.names(""), ["main.tf"]);
}

#[test]
fn help_version_and_completions() {
    let project = Project::empty();
    for line in ["plan -help", "plan --help", "plan -h", "help plan", "-help plan"] {
        let help = project.ok(line);
        assert!(help.contains(" -detailed-exitcode") && !help.contains("--"), "{line}: {help}");
    }
    assert_has(&project.ok("-help"), "force-unlock");
    assert_has(&project.ok("state mv -help"), "-dry-run");
    assert_eq!(project.ok("-version"), project.ok("version"));
    assert_eq!(project.json("version -json")["terraform_version"], "1.11.5");
    assert_has(&project.ok("completions bash"), "auto-approve");
}

#[test]
fn colour_is_for_terminals_only() {
    let is_coloured = |project: &Project, line| project.ok(line).contains('\x1b');
    let project = Project::new(GREETING);
    assert!(!is_coloured(&project, "plan"));
    let project = project.with("CLICOLOR_FORCE", "1");
    assert!(is_coloured(&project, "plan"));
    assert!(!is_coloured(&project, "plan -no-color"));
    assert!(!is_coloured(&project.with("NO_COLOR", "1"), "plan"));
}

#[test]
fn a_closed_pipe_does_not_stop_an_apply() {
    let project = Project::new(GREETING);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::from(project.command("apply -auto-approve").stdout(writer).output().unwrap()).exits(0);
    assert_eq!(ran.stderr, "");
    assert_eq!(project.ok("output -raw word"), "hello");
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_is_lost_is_a_failure() {
    let project = Project::applied(GREETING);
    let full = File::options().write(true).open("/dev/full").unwrap();
    let ran = Ran::from(project.command("state pull").stdout(full).output().unwrap()).exits(1);
    assert_has(&ran.stderr, "Cannot print");
}

#[test]
fn compact_warnings_take_one_line_each() {
    let project = Project::new(GREETING);
    project.write("terraform.tfvars", "stray = 1\n");
    let (full, compact) = (project.ok("plan"), project.ok("plan -compact-warnings"));
    assert_has(&full, "Warning:");
    assert_has(&compact, "Warnings: - ");
    assert!(full.contains("stray") && !compact.contains("stray"));
}
