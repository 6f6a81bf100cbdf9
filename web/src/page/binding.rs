//! Asks for the values of the inputs that were planned as unknown, before an apply.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{App, Menu, Message};
use crate::protocol::{Bindings, Planned};

pub enum BindingMessage {
    Set { name: String, value: String },
    Submit,
}

impl App {
    /// Starts from the values under Variables, or else from those of an attempt that was refused.
    pub(super) fn ask_for_bindings(&mut self, planned: &Planned) {
        let value = |name: &str| self.bindings.get(name).or(self.project.variables.get(name)).cloned();
        let names = planned.unbound_variables().into_iter();
        self.bindings = names.filter_map(|name| Some((name.to_owned(), value(name)?))).collect();
        self.menu = Some(Menu::Bindings);
    }

    pub(super) fn handle_binding(&mut self, message: BindingMessage) {
        match message {
            BindingMessage::Set { name, value } if value.is_empty() => _ = self.bindings.remove(&name),
            BindingMessage::Set { name, value } => _ = self.bindings.insert(name, value),
            BindingMessage::Submit => {
                self.menu = None;
                self.start_apply(self.bindings.clone());
            }
        }
    }

    /// What an apply has bound is known from then on, or the next plan would only repeat this one.
    pub(super) fn keep_bindings(&mut self, planned: &Planned) {
        let project = Rc::make_mut(&mut self.project);
        planned.unbound_variables().into_iter().for_each(|name| project.set_unknown(name, false));
        project.variables.append(&mut self.bindings);
    }
}

pub(super) fn form(planned: &Planned, bindings: &Bindings, send: &Callback<Message>) -> Html {
    let field = |(index, name): (usize, &str)| {
        let variable = planned.variables.iter().find(|variable| variable.name == name);
        let own = name.to_owned();
        let oninput = send.reform(move |event: InputEvent| {
            let value = event.target_unchecked_into::<HtmlInputElement>().value();
            Message::Binding(BindingMessage::Set { name: own.clone(), value })
        });
        html! {
            <label key={name}>
                <code>{ name }</code>
                <input type={if variable.is_some_and(|variable| variable.is_secret) { "password" } else { "text" }}
                    value={bindings.get(name).cloned().unwrap_or_default()} {oninput} autofocus={index == 0}
                    placeholder={variable.map(|variable| variable.description.clone())}
                    autocapitalize="off" autocomplete="off" spellcheck="false" />
            </label>
        }
    };
    let onsubmit = send.reform(|event: SubmitEvent| {
        event.prevent_default();
        Message::Binding(BindingMessage::Submit)
    });
    html! {
        <form class="bindings" {onsubmit}>
            <p>{ "The plan was made without these values. With them, Yuba plans again and compares: " }
                { "it may do less than you approved, and never more." }</p>
            { for planned.unbound_variables().into_iter().enumerate().map(field) }
            <p class="aside">{ "As under Variables, a value here gives way to a .tfvars file." }</p>
            <button class="primary">{ "Bind and apply" }</button>
        </form>
    }
}
