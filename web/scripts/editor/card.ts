// What a hover, or the side of a completion, shows of one name.

export interface Item {
  name: string;
  kind: "argument" | "block" | "labelled-block" | "label" | "namespace" | "value" | "function";
  detail: string;
  doc: string;
  facts: string[];
}

export interface Hover {
  item: Item;
  title?: string;
  value?: { text: string; ty: string; origins: string[]; is_stale: boolean };
  instance?: string;
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Sets what stands between backticks as code. */
function prose(text: string): (Node | string)[] {
  const parts = text.split("`");
  return parts.length % 2 === 0 ? [text] : parts.map((part, index) => (index % 2 ? element("code", "", part) : part));
}

export function card({ item, title, value, instance }: Hover): HTMLElement {
  const made = element("div", "help-card");
  if (item.kind === "function") {
    made.append(element("code", "help-title", item.detail));
  } else if (title) {
    made.append(element("code", "help-title", title, " ", element("span", "", item.detail || value?.ty || "")));
  }
  if (item.facts.length > 0) {
    made.append(element("div", "help-facts", ...item.facts.map((fact) => element("span", "badge", fact))));
  }
  if (item.doc) made.append(element("p", "", ...prose(item.doc)));
  if (value) {
    made.append(element("pre", "", value.text));
    const others = value.origins.filter((origin) => origin !== title && origin !== `${instance}.${title}`);
    const notes = [
      others.length > 0 && `Waits for ${others.join(", ")}.`,
      others.length === 0 && value.origins.length > 0 && "Gets its value at apply.",
      instance && `In ${instance}.`,
      value.is_stale && "From the last good plan.",
    ].filter(Boolean);
    if (notes.length > 0) made.append(element("small", "", notes.join(" ")));
  }
  return made;
}
