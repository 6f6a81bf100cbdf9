//! `workspace`

use std::rc::Rc;

use yuba_engine::{Mode, OwnBackend, State, StateStore, Statefile};
use yuba_lang::{Diagnostic, Diagnostics};

use crate::arguments::Variables;
use crate::arguments::grammar::{Locking, WorkspaceCommand};
use crate::machine::{Computer, setting};
use crate::saved::SavedFile;
use crate::session::{Access, Session, Shell};
use crate::store::{DEFAULT_WORKSPACE, check_workspace_name};
use crate::{Ending, Exit};

struct Workspaces<'a> {
    session: Session<'a>,
    backend: OwnBackend,
    store: Rc<dyn StateStore>,
    names: Vec<String>,
}

pub async fn run(shell: &Shell, command: &WorkspaceCommand) -> Ending {
    match command {
        WorkspaceCommand::Show(_) => shell.terminal.say(&shell.data.workspace()?),
        WorkspaceCommand::List(variables) => {
            let selected = shell.data.workspace()?;
            for name in Workspaces::open(shell, variables, None).await?.names {
                shell.terminal.say(&format!("{} {name}", if name == selected.as_str() { '*' } else { ' ' }));
            }
        }
        WorkspaceCommand::New { name, state, locking, variables } => {
            check_selectable(name)?;
            let read = |file| SavedFile::read(file).and_then(|saved| State::from_json(&saved.bytes, file));
            let state = state.as_deref().map(read).transpose()?.unwrap_or_default();
            Workspaces::open(shell, variables, Some(locking)).await?.create(name, state).await?;
        }
        // It always exists, and is the way out of a workspace that the backend cannot have.
        WorkspaceCommand::Select { name, .. } if name == DEFAULT_WORKSPACE => {
            check_selectable(name)?;
            select(shell, name)?;
        }
        WorkspaceCommand::Select { name, or_create, variables } => {
            check_selectable(name)?;
            let locking = Locking::default();
            let workspaces = Workspaces::open(shell, variables, Some(&locking)).await?;
            if *or_create && !workspaces.names.contains(name) {
                workspaces.create(name, State::default()).await?;
            } else {
                workspaces.check_exists(name)?;
                select(shell, name)?;
            }
        }
        WorkspaceCommand::Delete { name, force, locking, variables } => {
            Workspaces::open(shell, variables, Some(locking)).await?.delete(name, *force).await?;
        }
    }
    Ok(Exit::Success)
}

fn select(shell: &Shell, name: &str) -> Result<(), Diagnostic> {
    shell.data.select_workspace(name)?;
    shell.terminal.say(&format!("Switched to workspace \"{name}\"."));
    Ok(())
}

fn check_selectable(name: &str) -> Result<(), Diagnostic> {
    match setting("TF_WORKSPACE").filter(|forced| forced != name) {
        None => check_workspace_name(name),
        Some(forced) => Err(Diagnostic::error("Cannot select the workspace")
            .detail(format!("TF_WORKSPACE selects `{forced}`."))
            .help("Unset it first.")),
    }
}

impl<'a> Workspaces<'a> {
    async fn open(shell: &'a Shell, variables: &Variables, locking: Option<&'a Locking>) -> Result<Self, Diagnostics> {
        let session = shell.open(Access { locking, ..Access::default() }).await?;
        let backend = session.own_backend(&*session.load_quietly(&variables.inputs())?);
        let store = session.store_of(&backend).await?;
        Ok(Workspaces { session, backend, names: store.list().await?, store })
    }

    fn check_exists(&self, name: &str) -> Result<(), Diagnostic> {
        if self.names.iter().any(|known| known == name) {
            return Ok(());
        }
        Err(Diagnostic::error("Unknown workspace")
            .detail(format!("There is no workspace `{name}`."))
            .help("`yuba workspace new NAME` makes one.")
            .suggest(name, &self.names))
    }

    async fn create(&self, name: &str, state: State) -> Result<(), Diagnostics> {
        let exists = || {
            Diagnostic::error("The workspace exists already")
                .detail(format!("There is a workspace `{name}`."))
                .help(format!("`yuba workspace select {name}` selects it."))
        };
        if self.check_exists(name).is_ok() {
            return Err(exists().into());
        }
        let save = async |statefile: &Statefile| {
            // Another run may have made and filled it since it was listed.
            if statefile.state().is_empty() {
                Ok(statefile.save(state, &Computer).await?)
            } else {
                Err(exists().into())
            }
        };
        self.session.locked(&self.backend, self.store.clone(), name, "workspace-new", save).await?;
        self.session.shell.data.select_workspace(name)?;
        self.session.shell.terminal.say(&format!("Created and switched to workspace \"{name}\"."));
        Ok(())
    }

    async fn delete(&self, name: &str, is_forced: bool) -> Result<(), Diagnostics> {
        self.check_exists(name)?;
        let refuse = |detail: String| Diagnostic::error("Cannot delete the workspace").detail(detail);
        if name == DEFAULT_WORKSPACE {
            return Err(refuse("The default workspace always exists.".into()).into());
        }
        if self.session.shell.data.workspace()? == name {
            return Err(refuse(format!("`{name}` is selected.")).help("Select another first.").into());
        }
        let delete = async |statefile: &Statefile| {
            let state = statefile.state();
            let managed = state.instances.keys().find(|address| address.resource.mode == Mode::Managed);
            if let Some(address) = managed.filter(|_| !is_forced) {
                return Err(refuse(format!("`{name}` still manages resources, such as {address}."))
                    .help("Destroy them first, or add `-force` to leave them unmanaged.")
                    .into());
            }
            Ok(self.store.delete(name).await?)
        };
        self.session.locked(&self.backend, self.store.clone(), name, "workspace-delete", delete).await?;
        self.session.shell.terminal.say(&format!("Deleted workspace \"{name}\"."));
        Ok(())
    }
}
