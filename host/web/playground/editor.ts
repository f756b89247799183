import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Location } from "../js/types.js";

export interface Mark extends Location, Pick<Diagnostic, "severity" | "message" | "source"> {}

const highlighting = HighlightStyle.define([
  { tag: tags.propertyName, class: "token-key" },
  { tag: tags.string, class: "token-string" },
  { tag: tags.comment, class: "token-comment" },
  { tag: [tags.punctuation, tags.meta, tags.labelName, tags.typeName], class: "token-mark" },
]);

/** A YAML editor. Tab is left to the browser, so that the keyboard can leave it. */
export class Editor {
  readonly #view: EditorView;

  /** `parent` says in its data attributes what the editor is called, and what it shows when empty. */
  constructor(parent: HTMLElement, onChange: () => void) {
    const extensions = [
      lintGutter(),
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      yaml(),
      syntaxHighlighting(highlighting),
      placeholder(parent.dataset.placeholder ?? ""),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": parent.dataset.label ?? "" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Replaces the text, in a way that can be undone. */
  set text(insert: string) {
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true });
  }

  mark(marks: Mark[]): void {
    const diagnostics = marks.map(({ line, column, endLine, endColumn, ...diagnostic }) => ({
      ...diagnostic,
      from: this.#offset(line, column),
      to: this.#offset(endLine, endColumn),
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  goTo(line: number, column: number): void {
    const anchor = this.#offset(line, column);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.#view.focus();
  }

  /** Findings count columns in code points, and the editor in UTF-16. */
  #offset(number: number, column: number): number {
    const { doc } = this.#view.state;
    const { from, text } = doc.line(Math.min(number, doc.lines));
    if (!/[\u{10000}-\u{10ffff}]/u.test(text)) return from + Math.min(column - 1, text.length);
    let offset = 0;
    for (let passed = 1; passed < column && offset < text.length; passed++) {
      offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
    }
    return from + offset;
  }
}
