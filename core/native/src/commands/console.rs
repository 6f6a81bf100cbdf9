//! `console`

use std::io::{self, IsTerminal};

use yuba_lang::syntax::{Expr, ExprKind, parse_expression};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Source, evaluate};
use yuba_report::view;

use crate::arguments::grammar::Reading;
use crate::session::{Access, Shell};
use crate::terminal::Terminal;
use crate::{Ending, Exit};

const HELP: &str = "Type an expression, such as `cidrsubnet(var.cidr, 8, 1)`, or `type(EXPRESSION)` for its type.
An unfinished one goes on in the next line. `exit` or Ctrl-D leaves.";

/// Each further line parses the whole expression again, so their number is bounded.
const MOST_LINES: usize = 1000;

pub async fn run(shell: &Shell, flags: &Reading) -> Ending {
    let session = shell.open(Access::reading(flags)).await?;
    let inputs = flags.variables.inputs();
    let config = session.load_quietly(&inputs)?;
    let state = session.read_state(&config).await?;
    let mut ending = Ok(Exit::Failure);
    let mut converse = |scope: &dyn Scope| ending = converse(&shell.terminal, scope);
    let diagnostics = yuba_engine::console(&session.context, &config, &inputs, &state, &mut converse).await;
    shell.terminal.report(&diagnostics);
    ending
}

/// At a terminal an error is only shown. From a pipe it ends the session.
fn converse(terminal: &Terminal, scope: &dyn Scope) -> Ending {
    let is_interactive = io::stdin().is_terminal();
    let mut text = String::new();
    loop {
        if is_interactive {
            terminal.print(if text.is_empty() { "> " } else { ". " });
        }
        let length = io::stdin()
            .read_line(&mut text)
            .map_err(|error| Diagnostic::error("Cannot read standard input").detail(format!("{error}.")))?;
        let may_go_on = length > 0 && !(is_interactive && text.ends_with("\n\n")) && text.lines().count() < MOST_LINES;
        let answer = match text.trim() {
            "exit" => return Ok(Exit::Success),
            "" if length == 0 => return Ok(Exit::Success),
            "" => Ok(String::new()),
            "help" => Ok(HELP.into()),
            _ => match parse_expression(&Source::new("<console>", text.as_str())) {
                Err(_) if may_go_on && is_unfinished(&text) => continue,
                parsed => parsed.and_then(|expr| answer(&expr, scope)),
            },
        };
        match answer {
            Ok(answer) if answer.is_empty() => {}
            Ok(answer) => terminal.say(answer.trim_end()),
            Err(diagnostics) if is_interactive => terminal.report(&diagnostics),
            Err(diagnostics) => return Err(diagnostics),
        }
        text.clear();
    }
}

/// Whether a bracket or a heredoc may still be open. Only asked of text that does not parse.
fn is_unfinished(text: &str) -> bool {
    text.matches(['(', '[', '{']).count() > text.matches([')', ']', '}']).count() || text.contains("<<")
}

fn answer(expr: &Expr, scope: &dyn Scope) -> Result<String, Diagnostics> {
    if let ExprKind::Call(call) = &expr.kind
        && let ("type", [argument]) = (call.name.text.as_str(), call.arguments.as_slice())
    {
        return Ok(evaluate(argument, scope)?.ty().to_string());
    }
    Ok(view::value(&evaluate(expr, scope)?))
}
