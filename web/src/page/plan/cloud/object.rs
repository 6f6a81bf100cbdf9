//! One object in the cloud: its attributes, and what can be done to it.

use std::rc::Rc;

use yew::prelude::*;
use yuba_report::text::instance_lines;
use yuba_report::view::{Field, ObjectView, Shape};

use super::{place, typed};
use crate::page::Message;
use crate::page::listing::listing;
use crate::protocol::CloudEdit;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub object: Rc<ObjectView>,
    pub will_fail: bool,
    pub send: Callback<Message>,
}

#[component]
pub(super) fn Object(Props { object, will_fail, send }: &Props) -> Html {
    let (path_field, value_field, path) = (use_node_ref(), use_node_ref(), use_state(String::new));
    let place = place(object);
    let list = format!("attributes-{}", js_sys::encode_uri_component(&place));
    let edit = send.reform(move |edit| Message::EditCloud { place: place.clone(), edit });
    let onsubmit = edit.reform({
        let (path_field, value_field) = (path_field.clone(), value_field.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            CloudEdit::Set { path: typed(&path_field), expression: typed(&value_field) }
        }
    });
    let oninput = {
        let (path, path_field) = (path.clone(), path_field.clone());
        move |_| path.set(typed(&path_field))
    };
    let fields = match object.instance.body.as_ref().map(|body| &body.shape) {
        Some(Shape::Block(fields)) => fields.as_slice(),
        _ => &[],
    };
    let chosen = fields.iter().find(|field| field.name == *path).map(|field| &field.diff.shape);
    let example = match chosen {
        Some(Shape::Literal(text)) => text.clone(),
        _ => "\"web\"".into(),
    };
    let fingerprint = |(path, digits): (&String, &String)| {
        let text = format!("(write-only, fingerprint {digits})");
        html! { <div>{ format!("{path} = ") }<span class="write-only">{ text }</span></div> }
    };
    html! {
        <>
            if object.is_newest {
                <form class="tamper" {onsubmit}>
                    <input ref={path_field} aria-label="Attribute" placeholder="tags.Name" list={list.clone()} {oninput}
                        required=true autocapitalize="off" autocomplete="off" spellcheck="false" />
                    <code>{ "=" }</code>
                    <input ref={value_field} aria-label="New value" placeholder={example}
                        required=true autocapitalize="off" autocomplete="off" spellcheck="false" />
                    <button type="submit">{ "Set" }</button>
                    <datalist id={list}>{ for fields.iter().filter(|field| is_offered(field)).map(option) }</datalist>
                    <div>
                        <button type="button" disabled={*will_fail}
                            onclick={edit.reform(|_| CloudEdit::Fail)}>{ "Fail its next operation" }</button>
                        <button type="button" class="danger"
                            onclick={edit.reform(|_| CloudEdit::Delete)}>{ "Delete object" }</button>
                    </div>
                </form>
            } else {
                <p class="tamper aside">{ "A newer object has this address, and only that one can be changed." }</p>
            }
            // The first line says what the card's title says.
            { listing(instance_lines(&object.instance).get(1..).unwrap_or_default()) }
            if !object.fingerprints.is_empty() {
                <div class="lines fingerprints">{ for object.fingerprints.iter().map(fingerprint) }</div>
            }
        </>
    }
}

/// `id` and `region` say which object this is, and a block's name repeats.
fn is_offered(field: &Field) -> bool {
    !field.is_block && field.name != "id" && field.name != "region"
}

fn option(field: &Field) -> Html {
    html! { <option value={field.name.clone()} /> }
}
