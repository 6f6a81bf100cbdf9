// Ranges that the page lights, such as the causes of an unknown. They move with the text.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const LIT = Decoration.mark({ class: "code-lit" });
const relight = StateEffect.define<DecorationSet>();

export const lighting = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (lit, { effects, changes }) => effects.find((effect) => effect.is(relight))?.value ?? lit.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function light(view: EditorView, ranges: { from: number; to: number }[]): void {
  if (ranges.length === 0 && view.state.field(lighting).size === 0) return;
  const marks = ranges.filter(({ from, to }) => from < to).map(({ from, to }) => LIT.range(from, to));
  view.dispatch({ effects: relight.of(Decoration.set(marks, true)) });
}
