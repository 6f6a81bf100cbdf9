//! `scenario check`, on our own lessons and on broken ones.

use std::collections::BTreeSet;
use std::path::Path;

use yuba_sim::Scenario;
use yuba_sim::lesson::Course;

use crate::project::{Project, assert_has};

const LESSON: &str = r#"# Greet
Change the word.
-- main.tf --
resource "terraform_data" "word" { input = "hi" }
-- $ apply --
-- $ goals --
goal "It says hello" {
  condition     = plan.changes["terraform_data.word"].after.input == "hello"
  error_message = "It says ${plan.changes["terraform_data.word"].after.input}."
}
-- $ solution --
-- main.tf --
resource "terraform_data" "word" { input = "hello" }
"#;

fn check(text: &str, flags: &str, code: i32) -> String {
    let project = Project::empty();
    project.write("a.case", text);
    let ran = project.run(&format!("scenario check {flags} a.case")).exits(code);
    ran.stdout + &ran.stderr
}

/// Answers the lessons of one of our courses, once all its files have passed.
fn check_own(folder: &str) -> Vec<Scenario> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static").join(folder);
    let output = Project::empty().command("scenario check").arg(".").current_dir(&folder).output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
    let read = |path: &str| std::fs::read_to_string(folder.join(path)).unwrap();
    let course = Course::parse("course.json", &read("course.json")).unwrap();
    let passed: BTreeSet<_> =
        stdout.lines().filter_map(|line| line.strip_prefix("ok    ./")?.split(':').next()).collect();
    assert_eq!(passed, course.lessons().map(String::as_str).chain(["course.json"]).collect(), "each file is listed");
    let scenarios: Vec<_> = course.lessons().map(|path| Scenario::parse(path, &read(path)).unwrap()).collect();
    for scenario in &scenarios {
        assert!(scenario.title.is_some(), "{scenario}");
        assert_eq!(&Scenario::parse("again", &scenario.to_string()).unwrap(), scenario);
    }
    scenarios
}

#[test]
fn our_lessons_hold() {
    let lessons = check_own("lessons");
    assert!(lessons.len() >= 20);
    assert!(lessons.iter().all(|scenario| scenario.lesson.as_ref().is_some_and(|lesson| !lesson.hints.is_empty())));
}

#[test]
fn our_illustrations_hold() {
    let illustrations = check_own("gallery");
    assert!(illustrations.len() >= 6 && illustrations.iter().all(|scenario| scenario.pin.is_some()));
}

#[test]
fn a_sound_lesson_passes_however_it_was_saved() {
    for text in [LESSON.into(), format!("\u{feff}{}", LESSON.replace('\n', "\r\n"))] {
        assert_eq!(check(&text, "", 0), "ok    a.case: the starter misses 1 of 1 goals, the solution none\n");
    }
    let told = check(LESSON, "-verbose", 0);
    for part in ["a.case:5: $ apply", "1 to add", "create terraform_data.word", "NOT MET: It says hello: It says hi."] {
        assert_has(&told, part);
    }
}

#[test]
fn a_broken_lesson_is_refused_with_its_line() {
    for (old, new, line, cause) in [
        (r#"input = "hi""#, r#"input = "hello""#, 7, "The starter meets every goal"),
        (r#"input = "hello""#, r#"input = "bye""#, 7, r#""It says hello": It says bye."#),
        (r#"input = "hello""#, "input = var.none", 7, "Its plan has errors"),
        ("after.input ==", "after.inptu ==", 7, "The condition cannot be decided"),
        ("after.input}", "after.inptu}", 7, "message cannot be shown"),
        ("-- $ solution --\n-- main.tf --", "-- $ hint --", 7, "has no solution"),
        ("= plan.changes", "= plan.chagnes", 8, "`plan` has no `chagnes`"),
        ("= plan.changes", "= plna.changes", 8, "no `plna`"),
        ("after.input ==", "afetr.input ==", 8, "no `afetr`"),
        (r#"== "hello""#, r#"== try(lwoer("a"), "hello")"#, 8, "no function `lwoer`"),
        (r#"== "hello""#, "== == 1", 8, "Error"),
        ("error_message", "message", 9, "takes only"),
        ("$ apply", "$ aplly", 5, "There is no step `aplly`"),
        ("$ apply", "$ apply -var=none=1", 5, "A step failed"),
        ("$ apply", "$ apply -expect-error", 5, "A step did not fail"),
        ("$ apply", "$ sim rm aws_vpc.none", 5, "A step failed"),
        ("$ apply --", "$ say --\nWords.", 5, "has no step"),
        ("$ apply", "$ pin -fast", 5, "does not take `-fast`"),
        ("$ apply", "$ hint", 5, "needs a text"),
        ("$ goals", "goals", 6, "reads like a step"),
        ("$ apply", "$apply", 5, "reads like a step"),
        ("$ apply", "stack plan -var=a=1", 5, "reads like a step"),
        ("$ goals", "$ hint", 6, "needs a goal"),
    ] {
        let told = check(&LESSON.replacen(old, new, 1), "", 1);
        for part in ["FAIL  a.case\n", &format!("a.case:{line}"), cause] {
            assert_has(&told, part);
        }
    }
}

#[test]
fn a_file_may_be_named_like_a_step() {
    let scenario = Scenario::from_files("", &[("plan".into(), "Text.\n".into())].into()).unwrap();
    assert_eq!(scenario.to_string(), "-- ./plan --\nText.\n");
    assert_eq!(Scenario::parse("again", &scenario.to_string()).unwrap(), scenario);
}

#[test]
fn a_step_may_be_meant_to_fail() {
    let main = "-- main.tf --\nresource \"aws_sqs_queue\" \"jobs\" {}\n";
    check(&format!("{main}-- $ sim fail aws_sqs_queue.jobs --\n-- $ apply --\n"), "", 0);
    let broken = "-- main.tf --\noutput \"a\" { value = var.none }\n";
    assert_has(&check(broken, "", 1), "ends on a plan with errors");
    check(&format!("{broken}-- $ plan -expect-error --\n"), "", 0);
}

#[test]
fn a_message_shows_no_secret() {
    let secret = LESSON.replace(r#""hi""#, r#"sensitive("canary")"#);
    let input = r#"plan.changes["terraform_data.word"].after.input"#;
    for shown in [input, &format!("nonsensitive({input})"), "state.text", &format!("tonumber({input})")] {
        let told = check(&secret.replace(&format!("${{{input}}}"), &format!("${{{shown}}}")), "-verbose", 1);
        assert_has(&told, "message cannot be shown");
        assert!(!told.contains("canary"), "{told}");
    }
}

#[test]
fn an_object_made_anew_under_its_old_name_counts_as_destroyed() {
    let bucket = |name| format!("resource \"aws_s3_bucket\" \"{name}\" {{ bucket = \"logs\" }}\n");
    let starter = format!("-- main.tf --\n{}-- $ apply --\n", bucket("old"));
    let goals = r#"-- $ goals --
goal "Kept" {
  condition     = can(state.resources["aws_s3_bucket.new"]) && cloud.destroyed == []
  error_message = "Lost: ${join(",", cloud.destroyed)}."
}
-- $ solution --
"#;
    let renamed = format!("-- main.tf --\n{}", bucket("new"));
    let moved = "moved {\n from = aws_s3_bucket.old\n to = aws_s3_bucket.new\n}\n";
    check(&format!("{starter}{goals}{renamed}{moved}-- $ apply --\n"), "", 0);
    let told = check(&format!("{starter}{goals}-- $ destroy --\n{renamed}-- $ apply --\n"), "", 1);
    assert_has(&told, "Lost: aws_s3_bucket.old.");
}

#[test]
fn a_folder_is_checked_with_its_course() {
    let project = Project::empty();
    project.write("own/one/a.case", LESSON);
    let course = |version, lessons| {
        format!(
            "{{\"version\": {version}, \"title\": \"T\",\n\"tracks\": [{{\"title\": \"U\", \"lessons\": [{lessons}]}}]}}"
        )
    };
    project.write("own/course.json", course(1, r#""one/a.case""#));
    assert_eq!(project.ok("scenario check own").lines().count(), 2);
    for (text, cause) in [
        (course(2, r#""one/a.case""#), "version 2"),
        (course(1, r#""b.case""#), "no such file"),
        (course(1, r#""../a.case""#), "does not name a file"),
        (course(1, r#""one/a.case", "one/./a.case""#), "listed twice"),
        (course(1, ""), "lists no lessons"),
        (course(1, "3"), "course.json:2"),
    ] {
        project.write("own/course.json", text);
        project.fails("scenario check own", cause);
    }
    project.write("empty/notes.txt", "");
    project.fails("scenario check empty", "holds no `.case` file");
    project.fails("scenario check none.case", "none.case");
}
