// A Screen shows one of the server's terminals. The shell and its scrollback are the server's, so a reload keeps both.
import { FitAddon, Terminal } from "./vendor.js";
import { connect } from "./api.js";
import { redraw, tell } from "./store.js";
import { t } from "./words.js";

const BRACKETED_PASTE = 2004;
const encoder = new TextEncoder();

export class Screen {
  element = Object.assign(document.createElement("div"), { className: "screen" });
  #terminal = new Terminal({
    fontFamily: getComputedStyle(document.documentElement).getPropertyValue("--mono"),
    fontSize: 13,
    lineHeight: 1.15,
    scrollback: 5000,
    scrollOnEraseInDisplay: true,
    linkHandler: { activate() {} }, // output is untrusted, and opens nothing
  });
  #socket = null;
  #replaying = true;
  #atPrompt = false;
  #halfTyped = false;
  #typing = false; // a clicked command is being entered
  #running = ""; // the last clicked command, until the next prompt
  // waiting holds the clicked commands that have not been entered, each with the generation of nodes that it is for.
  waiting = [];

  constructor(path, node) {
    this.path = path;
    this.element.dataset.node = node;
  }

  show(holder) {
    holder.replaceChildren(this.element);
    if (!this.#socket) this.#open();
  }

  #open() {
    const terminal = this.#terminal;
    const fit = new FitAddon();
    terminal.loadAddon(fit);
    terminal.open(this.element);
    fit.fit();
    new ResizeObserver(() => this.element.offsetHeight && fit.fit()).observe(this.element);

    const tell = (more) => this.#socket.send(JSON.stringify({ rows: terminal.rows, cols: terminal.cols, ...more }));
    this.#socket = connect(this.path, {
      open: () => {
        this.#replaying = true;
        this.#atPrompt = false;
        terminal.reset();
        tell();
      },
      message: (data) =>
        terminal.write(new Uint8Array(data), () => {
          this.#replaying = false;
          this.#enterNext();
          this.#socket.send(JSON.stringify({ drawn: true }));
        }),
    });
    for (const final of ["h", "l"]) {
      terminal.parser.registerCsiHandler({ prefix: "?", final }, (modes) => {
        if (!modes.includes(BRACKETED_PASTE)) return false;
        this.#atPrompt = final === "h";
        this.#halfTyped = false;
        if (this.#atPrompt && this.#running) {
          this.#running = "";
          redraw();
        }
        return false;
      });
    }
    terminal.onResize(() => tell());
    // The scrollback may hold questions to the terminal, which were answered when they were first asked.
    terminal.onData((keys) => {
      if (this.#replaying) return;
      this.#socket.send(encoder.encode(keys));
      if (this.#typing) return;
      if (keys === "\x03") this.cancel();
      if (keys.includes("\r")) this.#atPrompt = false;
      this.#halfTyped ||= keys >= " ";
    });
    terminal.attachCustomKeyEventHandler(
      ({ ctrlKey, key }) => !(ctrlKey && (key === "v" || (key === "c" && terminal.hasSelection()))),
    );
  }

  paint() {
    const style = getComputedStyle(document.documentElement);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const theme = {
      background: colour("sunken"),
      foreground: colour("ink"),
      cursor: colour("accent"),
      cursorAccent: colour("sunken"),
      selectionBackground: colour("selection"),
    };
    const palette = {
      Black: "faint",
      Red: "red",
      Green: "green",
      Yellow: "amber",
      Blue: "accent",
      Magenta: "purple",
      Cyan: "teal",
      White: "ink",
    };
    for (const [name, variable] of Object.entries(palette)) theme[name.toLowerCase()] = theme[`bright${name}`] = colour(variable);
    this.#terminal.options.theme = theme;
  }

  focus() {
    this.#terminal.focus();
  }

  press(keys) {
    this.#terminal.input(keys);
    this.focus();
  }

  // showsEditor reports whether a program such as vi has the whole screen, and so perhaps unsaved text.
  get showsEditor() {
    return this.#terminal.buffer.active.type !== "normal";
  }

  isAt = (command) => this.#running === command || this.waiting.some((each) => each.command === command);

  // enter types each command at a prompt, which is when bash asks for bracketed paste. Typed sooner, one
  // would go to whatever is running.
  enter(commands, generation) {
    this.focus();
    this.waiting.push(...commands.map((command) => ({ command, generation })));
    this.#enterNext();
  }

  #enterNext() {
    if (!this.waiting.length || this.#replaying || !this.#atPrompt || this.showsEditor) return;
    if (this.#halfTyped) tell(t("line-set-aside"));
    this.#running = this.waiting.shift().command;
    this.#atPrompt = false;
    this.#typing = true;
    this.#terminal.input("\x05\x15"); // clear the line
    this.#terminal.paste(this.#running);
    this.#terminal.input("\r");
    this.#typing = false;
    redraw();
  }

  // cancel drops the waiting commands, or those for nodes before a generation. It reports whether there were any.
  cancel(generation = Infinity) {
    const count = this.waiting.length;
    this.waiting = this.waiting.filter((each) => each.generation >= generation);
    redraw();
    return this.waiting.length < count;
  }
}
