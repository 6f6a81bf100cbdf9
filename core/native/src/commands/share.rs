//! `share`

use yuba_lang::Diagnostic;

use crate::arguments::grammar::Share;
use crate::gather::{Shared, gather};
use crate::session::Shell;
use crate::{Ending, Exit};

pub fn run(shell: &Shell, flags: &Share) -> Ending {
    let Shared { fragment, left_out, others } = gather(shell.folder.path.as_ref(), &shell.proposals)?;
    left_out.iter().for_each(|what| shell.terminal.print_aside(&format!("Left out: {what}\n")));
    let mut detail = String::from("Whoever has it can read the configuration");
    if !others.is_empty() {
        detail += &format!(" and {}", others.join(", "));
    }
    let warning = Diagnostic::warning("The link holds whatever was typed")
        .detail(format!("{detail}, sensitive values included."))
        .help("Look through them before you pass it on.");
    shell.terminal.report(&[warning]);
    let page = flags.url.split('#').next().unwrap_or_default();
    shell.terminal.print(format!("{page}#{fragment}\n"));
    Ok(Exit::Success)
}
