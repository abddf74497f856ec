// Documents are the files that are open in the editor. Each remembers the version on disk from which it
// was edited, and the server saves it only over that version.
import {
  EditorState,
  EditorView,
  bracketMatching,
  defaultKeymap,
  drawSelection,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  history,
  historyKeymap,
  indentUnit,
  indentWithTab,
  keymap,
  lineNumbers,
  searchKeymap,
  syntaxHighlighting,
} from "./vendor.js";
import { call } from "./api.js";
import { manualFor } from "./manual.js";
import { nonce } from "./nonce.js";
import { redraw } from "./store.js";
import { highlighter, languageOf } from "./syntax.js";
import { t } from "./words.js";

const CONFLICT = 409;

// The search panel's texts. They are looked up when it opens, since the language may have changed by then.
const searchTexts = {
  Find: "search-find",
  Replace: "search-replace-with",
  next: "search-next",
  previous: "search-previous",
  all: "search-all",
  "match case": "search-match-case",
  regexp: "search-regexp",
  "by word": "search-by-word",
  replace: "search-replace",
  "replace all": "search-replace-all",
};
const phrases = {};
for (const [phrase, id] of Object.entries(searchTexts))
  Object.defineProperty(phrases, phrase, { get: () => t(id), enumerable: true });

// split takes off what an editor should not show, a BOM and Windows line ends, for join to put back.
function split(raw) {
  const bom = raw.startsWith("\ufeff") ? "\ufeff" : "";
  const crlf = raw.includes("\r\n") && !/(?<!\r)\n/.test(raw);
  const text = raw.slice(bom.length);
  return { bom, crlf, text: crlf ? text.replaceAll("\r\n", "\n") : text };
}

const join = ({ bom, crlf }, text) => bom + (crlf ? text.replaceAll("\n", "\r\n") : text);

export class Document {
  conflict = null; // the file as it is on disk, when that changed under unsaved edits
  #queue = Promise.resolve();

  #drafted = false;

  constructor({ api, drafts }, path) {
    this.path = path;
    this.drafts = drafts;
    this.urlOf = (what) => `${api}/${what}?path=${encodeURIComponent(path)}`;
    this.url = this.urlOf("file");
  }

  // Another tab may have a draft of this file, which only an edit here replaces.
  #noteDraft() {
    if (!this.dirty && !this.#drafted) return;
    this.#drafted = this.dirty;
    this.drafts.set(`file:${this.path}`, this.dirty ? this.draft : null);
  }

  get draft() {
    return { text: join(this.base, this.text), version: this.base.version };
  }

  // resume puts unsaved text into the editor. If it was not made from the file on disk, the two are in conflict.
  resume({ text, version }) {
    const disk = this.conflict ?? this.base;
    const edited = split(text);
    this.#drafted = true;
    this.base = disk.version ? disk : { ...edited, text: "", version: "" };
    if (version !== disk.version && edited.text !== disk.text) {
      this.base = { ...this.base, version };
      this.conflict = disk;
    }
    this.#show(edited.text);
  }

  // discard gives up the edits, of which a copy is kept, for the file on disk.
  async discard() {
    if (this.dirty) await call("POST", this.urlOf("versions"), this.draft);
    this.adopt(this.conflict ?? this.base);
  }

  get text() {
    return this.view.state.doc.toString();
  }

  get dirty() {
    return Boolean(this.view) && this.text !== this.base.text;
  }

  // Reads and writes take turns, so that the echo of a save is never taken for someone else's edit.
  #inTurn(action) {
    const done = this.#queue.then(action);
    this.#queue = done.catch(() => {});
    return done.finally(redraw);
  }

  // refresh follows the disk, unless that would lose an edit.
  refresh() {
    return this.#inTurn(() => this.#read());
  }

  async #read() {
    const file = await call("GET", this.url);
    const disk = { ...file, ...split(file.text) };
    if (this.view && disk.version === this.base.version) this.conflict = null;
    else if (this.dirty && disk.text !== this.text) this.conflict = disk;
    else this.adopt(disk);
    if (this.conflict) this.#noteDraft();
  }

  // seed shows another file's text in one that does not exist yet. It is made only once it is edited and saved.
  async seed(other) {
    const { text } = await call("GET", other.url);
    if (!this.dirty && !this.base.version) this.adopt({ ...split(text), version: "" });
  }

  adopt(disk) {
    this.base = disk;
    this.conflict = null;
    this.view ??= this.#newView();
    this.#show(disk.text);
  }

  #show(now) {
    const old = this.text;
    let same = 0;
    while (same < old.length && old[same] === now[same]) same++;
    if (old !== now) this.view.dispatch({ changes: { from: same, to: old.length, insert: now.slice(same) } });
    this.#noteDraft();
    redraw();
  }

  // save reports whether the file on disk now holds the text. A version that it is told to go over is kept as a copy.
  save(over) {
    return this.#inTurn(async () => {
      if (!this.dirty && !over) return true;
      const text = this.text;
      try {
        const { version } = await call("PUT", this.url, {
          ...this.draft,
          version: (over ?? this.base).version,
          keep: Boolean(over),
        });
        this.base = { ...this.base, text, version };
        this.conflict = null;
        this.#noteDraft();
      } catch (error) {
        if (error.status !== CONFLICT) throw error;
        await this.#read();
      }
      return !this.dirty;
    });
  }

  goTo(number) {
    const { doc } = this.view.state;
    const { from } = doc.line(Math.min(Math.max(number, 1), doc.lines));
    this.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  }

  #newView() {
    return new EditorView({
      doc: this.base.text,
      extensions: [
        EditorView.cspNonce.of(nonce),
        // A stray carriage return stays in the file, and is shown. What is pasted has none.
        EditorState.lineSeparator.of("\n"),
        EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
        EditorView.contentAttributes.of({ "aria-label": this.path }),
        EditorState.phrases.of(phrases),
        EditorView.lineWrapping,
        EditorView.updateListener.of((update) => {
          if (!update.docChanged) return;
          this.#noteDraft();
          redraw();
        }),
        lineNumbers(),
        highlightActiveLine(),
        highlightActiveLineGutter(),
        drawSelection(),
        history(),
        bracketMatching(),
        highlightSpecialChars({ addSpecialChars: /[\u00a0\u3000]/ }),
        indentUnit.of("  "),
        syntaxHighlighting(highlighter),
        languageOf(this.path, this.base.text) ?? [],
        manualFor(this.path),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
      ],
    });
  }
}
