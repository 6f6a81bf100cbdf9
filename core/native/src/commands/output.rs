//! `output`

use yuba_lang::Diagnostic;
use yuba_report::{json, text, view};
use yuba_value::{Str, Type, Value, convert};

use crate::arguments::grammar::Output;
use crate::session::{Access, Shell};
use crate::{Ending, Exit};

pub async fn run(shell: &Shell, flags: &Output) -> Ending {
    let (terminal, as_json) = (&shell.terminal, flags.format.json);
    let session = shell.open(Access::reading(&flags.reading)).await?;
    let config = session.load_quietly(&flags.reading.variables.inputs())?;
    let state = session.read_state(&config).await?;
    match flags.name.as_deref() {
        None if as_json => terminal.print_indented_json(&json::outputs(&state)),
        _ if state.outputs.is_empty() && !as_json => terminal.report(&[Diagnostic::warning("No outputs found")
            .detail("The state holds no outputs.")
            .help("An `output` block gets its value when it is applied. A simulated state needs `-simulate`.")]),
        None => terminal.print(text::outputs(&view::outputs(&state))),
        Some(name) => {
            let output = state.outputs.get(name).ok_or_else(|| {
                Diagnostic::error("Unknown output")
                    .detail(format!("The state holds no output `{name}`."))
                    .help("A new output gets its value when it is applied.")
                    .suggest(name, state.outputs.keys())
            })?;
            if as_json {
                terminal.print_json(&yuba_value::json::Plain(&output.value));
            } else if flags.raw {
                terminal.print(raw(name, &output.value)?.as_bytes());
            } else {
                terminal.say(view::value(&output.value).trim_end());
            }
        }
    }
    Ok(Exit::Success)
}

fn raw(name: &str, value: &Value) -> Result<Str, Diagnostic> {
    convert(value, &Type::String).ok().and_then(|text| text.as_str().cloned()).ok_or_else(|| {
        let found = if value.is_null() { "null".into() } else { format!("of type {}", value.ty().friendly_name()) };
        Diagnostic::error("Cannot print the output raw")
            .detail(format!("`-raw` takes a string, a number or a bool, but `{name}` is {found}."))
            .help("Use `-json`.")
    })
}
