//! The entries in the More menu, and the dialogs that they open.

use yew::html::Scope;
use yew::prelude::*;

use super::record::Recorder;
use super::{Folder, ImportMessage, Listing, Progress, Purpose, report};
use crate::page::dialog::Dialog;
use crate::page::editor::prose;
use crate::page::{App, Message, Stage, counted};

impl App {
    pub(in crate::page) fn import_entries(&self, link: &Scope<App>) -> Html {
        let show = |purpose| link.callback(move |_| Message::Import(ImportMessage::Show(Some(purpose))));
        let disabled = matches!(self.stage, Stage::Opening | Stage::Unopened(_));
        html! {
            <>
                <button title="Open a folder, a zip or a real plan" {disabled}
                    onclick={show(Purpose::Open)}>{ "Open your own" }</button>
                <button title="Save the project as a zip" {disabled}
                    onclick={show(Purpose::Download)}>{ "Download" }</button>
                <button title="Save your steps as a file that plays them again" {disabled}
                    onclick={show(Purpose::Record)}>{ "Record a scenario" }</button>
            </>
        }
    }

    pub(in crate::page) fn import_dialogs(&self, link: &Scope<App>) -> Html {
        let send = link.callback(Message::Import);
        let on_close = send.reform(|()| ImportMessage::Show(None));
        let is_open = |purpose| self.import.dialog == Some(purpose);
        let is_busy = self.is_transferring();
        let recording = if let Progress::Recorded(made) = &self.import.progress { Some(made.clone()) } else { None };
        html! {
            <>
                <Dialog name="Open your own" is_open={is_open(Purpose::Open)} on_close={on_close.clone()}>
                    { pickers(&send) }
                    { outcome(&self.import.progress, &send) }
                    <p class="aside">
                        { "Nothing leaves this browser. A folder or a zip takes the place of your work, and Undo " }
                        { "brings that back. Up to 2,000 files and 16 MB unpacked, or a plan of 32 MB." }
                    </p>
                </Dialog>
                <Recorder is_open={is_open(Purpose::Record)} {recording} description={self.project.titled().1.to_owned()}
                    title={self.project_title().unwrap_or_default().to_owned()}
                    on_close={on_close.clone()}>
                    { outcome(&self.import.progress, &send) }
                </Recorder>
                <Dialog name="Download" is_open={is_open(Purpose::Download)} {on_close}>
                    { downloads(self.project.files.len(), is_busy || self.project.world.is_empty(), &send) }
                    { outcome(&self.import.progress, &send) }
                </Dialog>
            </>
        }
    }
}

fn pickers(send: &Callback<ImportMessage>) -> Html {
    let onchange = send.reform(|event: Event| ImportMessage::Offered(Listing::chosen(&event.target_unchecked_into())));
    html! {
        <>
            <p>
                { prose("Plan your own configuration against the simulated cloud, or view what `tofu show -json` ") }
                { "printed for a real plan, with its sensitive values hidden." }
            </p>
            <div class="drop-zone">
                <p>{ "Drop a folder, a zip, a .case file or a plan's JSON anywhere on the page" }</p>
                <label>
                    { "Choose a folder" }<input type="file" webkitdirectory=true onchange={onchange.clone()} />
                </label>
                <label>{ "Choose a zip or a plan" }<input type="file" {onchange} /></label>
            </div>
        </>
    }
}

fn outcome(progress: &Progress, send: &Callback<ImportMessage>) -> Html {
    let content = match progress {
        Progress::Idle | Progress::Recorded(_) => Html::default(),
        Progress::Reading | Progress::Working { .. } => html! { <p>{ "Reading…" }</p> },
        Progress::Asking(folder) => question(folder, send),
        Progress::Refused(reason) => html! { <p class="error">{ prose(reason) }</p> },
    };
    html! { <div class="outcome" aria-live="polite">{ content }</div> }
}

fn question(Folder { name, statefiles, .. }: &Folder, send: &Callback<ImportMessage>) -> Html {
    let paths: Vec<String> = statefiles.iter().map(|(path, _)| path.clone()).collect();
    let open = |with_statefiles| send.reform(move |_| ImportMessage::Open { with_statefiles });
    html! {
        <div class="question">
            <h3>{ format!("{} in {name}", counted(paths.len(), "statefile")) }</h3>
            <p><code>{ report::some(&paths) }</code></p>
            <p>
                { "With them, the plan starts from your objects, copied into the simulated cloud. They are saved in " }
                { "this browser with your work, unencrypted and with any secrets in them." }
            </p>
            <div class="answers">
                <button onclick={open(false)}>{ "Open without" }</button>
                <button class="primary" onclick={open(true)}>{ "Open with statefiles" }</button>
            </div>
        </div>
    }
}

fn downloads(files: usize, lacks_statefiles: bool, send: &Callback<ImportMessage>) -> Html {
    let download = |with_statefiles| send.reform(move |_| ImportMessage::Download { with_statefiles });
    html! {
        <>
            <p>
                { prose(&format!("A zip of {}, to run with `tofu` or to drop here again. ", counted(files, "file"))) }
                { "Values typed under Variables are not in it." }
            </p>
            <p class="aside">
                { "The statefiles describe the simulated cloud, and hold sensitive values in the clear. " }
                { "Never put one in the place of a real statefile." }
            </p>
            <div class="answers">
                <button disabled={lacks_statefiles} onclick={download(true)}>{ "Download with statefiles" }</button>
                <button class="primary" onclick={download(false)}>{ "Download files" }</button>
            </div>
        </>
    }
}
