//! The scenario format.

use yuba_sim::{Scenario, Step};

use crate::support::line;

const EVERY_STEP: &str = r#"What it shows.

-- net/größe.tf --
locals {}

-- $ plan -var on=true '-var=names=["a b"]' -refresh=false --
-- $ -chdir=net apply -destroy --
-- $ stack destroy --
-- $ sim set 'net:aws_vpc.a["x:y"]' 'tags={ a = "b" }' --
-- $ sim rm aws_vpc.a --
-- $ sim fail aws_vpc.a --
-- $ rm net/größe.tf --
"#;

#[test]
fn a_printed_scenario_reads_back_the_same() {
    let scenario = Scenario::parse("a.case", EVERY_STEP).unwrap();
    assert_eq!((scenario.description.as_str(), scenario.steps.len()), ("What it shows.\n\n", 8));
    assert_eq!(scenario.steps[0], Step::Write { path: "net/größe.tf".into(), text: "locals {}\n\n".into() });
    let Step::Run(plan) = &scenario.steps[1] else { panic!("not a run") };
    assert!(plan.arguments.len() == 2 && plan.options.skip_refresh && !plan.applies);
    assert_eq!(Scenario::parse("b.case", &scenario.to_string()).unwrap(), scenario);
}

#[test]
fn a_byte_order_mark_and_crlf_change_no_step() {
    let saved = Scenario::parse("a.case", "\u{feff}-- main.tf --\r\na = 1\r\n-- $ plan -var=a=1 --\r\n\r\n").unwrap();
    let clean = Scenario::parse("a.case", "-- main.tf --\na = 1\r\n-- $ plan -var=a=1 --").unwrap();
    assert_eq!(saved, clean);
}

#[test]
fn a_malformed_scenario_is_an_error_on_its_line() {
    for (text, hint) in [
        ("-- $ aply --", "Did you mean `apply`"),
        ("-- $ --", "no step"),
        ("-- $ stack sim --", "no step"),
        ("-- $ plan -destory --", "Did you mean `-destroy`"),
        ("-- $ plan -var --", "needs a value"),
        ("-- $ plan -target=vpc --", "not an address"),
        ("-- $ plan 'open --", "never closed"),
        ("-- $ plan", "has to end"),
        ("-- $ rm --", "one path"),
        ("-- $ sim set aws_vpc.a --", "The forms are"),
        ("-- $ sim set aws_vpc.a port --", "ATTR=EXPR"),
        ("-- $ sim fail terraform_data.a --", "no object in the cloud"),
        ("stray text", "belongs to no file"),
        ("-- ../main.tf --", "inside the project"),
        ("-- a/../../main.tf --", "inside the project"),
        ("-- /main.tf --", "inside the project"),
        ("-- ..\\main.tf --", "inside the project"),
        ("-- . --", "inside the project"),
        ("-- $ rm ../main.tf --", "inside the project"),
        ("-- $ -chdir=.. plan --", "inside the project"),
    ] {
        let found = Scenario::parse("a.case", &format!("Text.\n-- $ plan --\n{text}\n")).unwrap_err();
        assert!(format!("{} {}", found.detail, found.help).contains(hint), "{text}: {found:?}");
        assert_eq!(line(&found), 3, "{text}");
    }
    assert!(Scenario::parse("a.case", "<!doctype html>").unwrap_err().detail.contains("no files and no steps"));
}

#[test]
fn files_become_a_scenario_unless_one_holds_a_heading() {
    let files = |text: &str| [("main.tf".to_owned(), text.to_owned())].into();
    assert_eq!(Scenario::from_files("Hi", &files("a = 1")).unwrap().to_string(), "Hi\n-- main.tf --\na = 1\n");
    for text in ["a\n-- b --\n", "a\n-- $ b\n"] {
        assert!(Scenario::from_files("", &files(text)).unwrap_err().detail.contains("Line 2 of main.tf"));
    }
}
