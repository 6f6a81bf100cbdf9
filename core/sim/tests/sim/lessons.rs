//! What our lessons' goals say to a learner who strays from the solution.

use std::path::Path;

use futures::executor::block_on;
use yuba_engine::PlanOptions;
use yuba_sim::lesson::{Course, Judgement, Lesson};
use yuba_sim::{Cloud, Sandbox, Scenario};

use crate::support::{attempt, edit, error, run, sandbox};

const NO_PLAN: &str = "There is no plan until the errors are fixed.";

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/lessons").join(path)).unwrap()
}

struct Learner {
    sandbox: Sandbox,
    lesson: Lesson,
    starter: Cloud,
}

impl Learner {
    fn open(path: &str) -> Learner {
        let (scenario, mut sandbox) = (Scenario::parse(path, &read(path)).unwrap(), sandbox());
        block_on(sandbox.load(&scenario));
        let starter = sandbox.cloud().clone();
        Learner { sandbox, lesson: scenario.lesson.unwrap(), starter }
    }

    fn edit(&mut self, old: &str, new: &str) -> &mut Learner {
        edit(&mut self.sandbox, "main.tf", old, new);
        self
    }

    fn add(&mut self, text: &str) -> &mut Learner {
        self.sandbox.files.get_mut("main.tf").unwrap().push_str(text);
        self
    }

    fn apply(&mut self) -> &mut Learner {
        run(&mut self.sandbox, "apply");
        self
    }

    fn judge(&self) -> Vec<Judgement> {
        let plan = block_on(self.sandbox.plan(&PlanOptions::default()));
        block_on(self.lesson.judge(&self.sandbox, &plan, &self.starter))
    }

    #[track_caller]
    fn is_told(&mut self, goal: &str, words: &str) -> &mut Learner {
        let found = self.judge().into_iter().find(|it| it.name.contains(goal)).unwrap();
        assert!(!found.is_met && found.message.contains(words), "{found:#?}");
        self
    }

    #[track_caller]
    fn has_solved(&mut self) -> &mut Learner {
        assert!(self.judge().iter().all(|it| it.is_met), "{:#?}", self.judge());
        self
    }
}

#[test]
fn no_goal_is_judged_on_a_partial_plan() {
    for path in Course::parse("course.json", &read("course.json")).unwrap().lessons() {
        let mut learner = Learner::open(path);
        let files = learner.sandbox.files.iter_mut().filter(|(name, _)| name.ends_with(".tf"));
        files.for_each(|(_, text)| text.push_str("\noops\n"));
        for Judgement { name, is_met, message, .. } in learner.judge() {
            let tells_of_errors = message == NO_PLAN || message.starts_with("The plan stops at: ");
            let needs_no_plan = ["upstream values", "one apply", "lock is gone"].iter().any(|it| name.contains(it));
            assert!(!is_met && tells_of_errors || needs_no_plan, "{path}: {name}: {message}");
        }
    }
}

#[test]
fn what_is_in_the_cloud_stays_met_while_the_code_has_errors() {
    let mut learner = Learner::open("plans/01-create.case");
    learner.add("resource \"aws_s3_bucket\" \"a\" { bucket = \"shop-uploads\" }\n").apply().add("oops\n");
    assert!(learner.is_told("The code has", NO_PLAN).judge()[1].is_met);
}

#[test]
fn a_starter_with_an_error_is_told_what_to_do() {
    Learner::open("plans/06-known-after-apply.case").is_told("The plan works", "keys are known");
}

#[test]
fn depends_on_without_brackets_is_shown_with_them() {
    let mut learner = Learner::open("plans/05-dependencies.case");
    learner.edit("domain = \"vpc\"", "depends_on = aws_internet_gateway.main").is_told("The address waits", NO_PLAN);
    assert!(format!("{:?}", error(&mut learner.sandbox, "plan")).contains("`[aws_internet_gateway.main]`"));
}

#[test]
fn a_retention_that_was_cut_and_restored_does_not_pass() {
    let mut learner = Learner::open("plans/04-state-and-cloud.case");
    learner.apply().edit("= 30", "= 365").is_told("retention stays", "Start again");
    learner.apply().is_told("one apply", "Start again");
}

#[test]
fn an_import_must_be_made_and_change_nothing() {
    let import = "import {\n to = aws_cloudwatch_log_group.audit\n id = \"/shop/audit\"\n}\n";
    let (name, kept) = ("name = \"/shop/audit\"", "name = \"/shop/audit\"\n retention_in_days = 365");
    let open = || Learner::open("plans/10-import.case");
    open().edit(name, kept).is_told("settings", "Import the group first").add(import).has_solved().apply().has_solved();
    let mut learner = open();
    learner.add(import).is_told("settings", "365 days").apply().is_told("settings", "Start again");
    learner.edit(name, kept).is_told("settings", "Start again").apply().is_told("one apply", "Start again");
}

#[test]
fn applying_a_rename_without_moved_is_explained() {
    let mut learner = Learner::open("plans/07-moved.case");
    attempt(&mut learner.sandbox, "apply");
    learner.is_told("The bucket is", "already exists").is_told("Nothing is destroyed", "Start again");
}

#[test]
fn the_other_teams_role_must_be_left_alone() {
    let open = || Learner::open("plans/11-failed-apply.case");
    let mut learner = open();
    learner.add("import {\n to = aws_iam_role.api\n id = \"api\"\n}\n").is_told("left alone", "Remove the `import`");
    learner.apply().is_told("left alone", "into your state");
    let mut learner = open();
    learner.edit("name = \"api\"", "name = \"mine\"").edit("aws_iam_role.api.name", "\"api\"");
    learner.is_told("left alone", "The plan gives").apply().is_told("left alone", "An apply gave");
}

#[test]
fn a_group_that_was_destroyed_first_cannot_be_made_up_for() {
    let open = || Learner::open("plans/12-create-before-destroy.case");
    let (name, first) = ("name        = \"web\"", "name = \"web\"\n lifecycle { create_before_destroy = true }");
    let mut learner = open();
    learner.apply().is_told("created first", "Start again").is_told("different names", "Start again");
    learner.edit(name, first).edit("name =", "name_prefix =").is_told("created first", "Start again");
    let mut learner = open();
    learner.edit(name, first);
    error(&mut learner.sandbox, "apply");
    learner.is_told("different names", "other than `web`").edit("name =", "name_prefix =");
    learner.has_solved().apply().has_solved();
}

#[test]
fn a_lock_is_not_got_around_and_forcing_it_is_not_the_whole_job() {
    let mut learner = Learner::open("plans/13-lock.case");
    learner.is_told("lock is gone", "colleague@laptop").is_told("queue stays", "while the state is locked");
    learner.edit("jobs.tfstate", "other.tfstate").is_told("lock is gone", "7f3c9a52").is_told("120", "existing queue");
    run(&mut learner.edit("other.tfstate", "jobs.tfstate").sandbox, "force-unlock 7f3c9a52");
    learner.is_told("queue stays", "needs its block");
    learner.add("resource \"aws_sqs_queue\" \"emails\" { name = \"emails\" }\n").has_solved().apply().has_solved();
}
