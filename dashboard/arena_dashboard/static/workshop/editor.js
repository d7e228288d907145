// The editor, which is Ace, and the comparison of two texts side by side.

import { _ } from "../words.js";

const { ace } = window;
const MODES = { python: "python", javascript: "javascript", cpp: "c_cpp", rust: "rust", java: "java" };
const OWNERS = { view: "View", move: "Move", Move: "Move", self: "Bot" };
// workshop.css has its colours, for both schemes.
const THEME = { cssClass: "ace-arena", cssText: "" };
const OPTIONS = { theme: THEME, showPrintMargin: false, enableKeyboardAccessibility: true, showFoldWidgets: false, enableMobileMenu: false };

ace.config.set("useStrictCSP", true);
ace.config.setMessages({
  ...ace.require("ace/lib/default_english_messages").defaultEnglishMessages,
  "editor.scroller.aria-roledescription": _("editor"),
  "editor.scroller.aria-label": _("Your bot's code. Press Enter to edit it, and Escape to leave it."),
  "editor.gutter.aria-roledescription": _("line numbers"),
  "editor.gutter.aria-label": _("Line numbers and errors. Press Enter to go through them, and Escape to leave."),
  "text-input.aria-roledescription": _("editor"),
  "text-input.aria-label": _("Line $0"),
});

function sessionFor({ language, source }) {
  const session = ace.createEditSession(source);
  session.setOptions({ useWorker: false, mode: `ace/mode/${MODES[language]}`, tabSize: ["python", "rust"].includes(language) ? 4 : 2, newLineMode: "unix" });
  return session;
}

// `members` has the meaning of each name, by the class that it belongs to.
function completer(members) {
  return {
    triggerCharacters: ["."],
    getCompletions(editor, session, { row, column }, prefix, answer) {
      const word = /(\w+)\.$/.exec(session.getLine(row).slice(0, column - prefix.length))?.[1];
      const owner = session.getMode().$id === "ace/mode/python" && Object.hasOwn(OWNERS, word) && OWNERS[word];
      answer(null, Object.entries(owner ? members[owner] : {}).map(([value, docText]) => ({ value, docText, meta: owner })));
    },
  };
}

export class Editor {
  onChange = () => {};
  #ace;
  #markers = [];

  constructor(root, members, onRun) {
    const completers = [completer(members)];
    this.#ace = ace.edit(root, { ...OPTIONS, enableBasicAutocompletion: completers, enableLiveAutocompletion: completers });
    this.#ace.commands.addCommand({ name: "run", bindKey: { win: "Ctrl-Enter", mac: "Ctrl-Enter|Command-Enter" }, exec: onRun });
    this.#ace.on("change", () => {
      this.mark([]);
      this.onChange(this.#ace.getValue());
    });
    new ResizeObserver(() => this.#ace.resize()).observe(root);
  }

  open(text) {
    this.#ace.setSession(sessionFor(text));
  }

  // Each of `lines` is a line's number, from 1, and what is wrong there.
  mark(lines) {
    const { session } = this.#ace;
    this.#markers.forEach((marker) => session.removeMarker(marker));
    this.#markers = lines.map(([line]) => session.addMarker(new ace.Range(line - 1, 0, line - 1, 1), "faulty-line", "fullLine"));
    session.setAnnotations(lines.map(([line, text]) => ({ row: line - 1, text, type: "error" })));
    if (lines.length) this.#ace.scrollToLine(lines[0][0] - 1, true);
  }

  goTo(line) {
    this.#ace.gotoLine(line, this.#ace.session.getLine(line - 1).search(/\S|$/));
    this.#ace.focus();
  }

  // Puts the code above the last line that matches, with its indentation. Returns whether there is such a line.
  // Code whose first line is there already is not added again, since it may have been changed since.
  insertAbove(pattern, code) {
    const lines = this.#ace.getValue().split("\n");
    const row = lines.findLastIndex((line) => pattern.test(line));
    if (row < 0) return false;
    const indented = code.replace(/^(?=.)/gm, /^\s*/.exec(lines[row])[0]);
    if (!lines.some((line) => line.trim() === code.split("\n")[0])) this.#ace.session.insert({ row, column: 0 }, `${indented}\n`);
    this.#ace.scrollToLine(row, true);
    return true;
  }
}

// Each of the two `sides` is a text with a `name`.
export async function showDifferences(dialog, sides) {
  const { createDiffView } = await new Promise((resolve) => ace.config.loadModule("ace/ext/diff", resolve));
  dialog.querySelectorAll(".heading b").forEach((heading, index) => (heading.textContent = sides[index].name));
  const roots = sides.map(() => document.createElement("pre"));
  dialog.querySelector(".sides").replaceChildren(...roots);
  dialog.showModal();
  const [editorA, editorB] = roots.map((root, index) => ace.edit(root, { ...OPTIONS, readOnly: true, session: sessionFor(sides[index]) }));
  const view = createDiffView({ editorA, editorB });
  view.onInput(); // It would otherwise compare them only after a change.
  dialog.addEventListener("close", () => view.destroy(), { once: true });
}
