//! Answers the editor and the console.

use yuba_assist::Assistant;
use yuba_lang::Diagnostic;
use yuba_sim::Sandbox;

use super::jobs::take_up;
use crate::protocol::{Answer, Inquiry, Question, Reply};

pub async fn run(sandbox: &mut Sandbox, inquiry: Inquiry) -> Result<Reply, Diagnostic> {
    let Inquiry { mut project, last_good, may_plan, question } = inquiry;
    if let Question::Complete(caret) | Question::Hover(caret) | Question::Define(caret) = &question {
        project.files.insert(caret.path.clone(), caret.text.clone());
    }
    take_up(sandbox, project)?;
    let assistant = Assistant { sandbox, last_good: last_good.as_ref(), may_plan };
    Ok(Reply::Helped(match &question {
        Question::Complete(caret) => Answer::Completions(assistant.complete(&caret.path, caret.offset).await),
        Question::Hover(caret) => Answer::Hover(assistant.hover(&caret.path, caret.offset).await.map(Box::new)),
        Question::Define(caret) => Answer::Definition(assistant.definition(&caret.path, caret.offset).await),
        Question::Evaluate { unit, text } => Answer::Evaluated(assistant.evaluate(unit, text).await),
    }))
}
