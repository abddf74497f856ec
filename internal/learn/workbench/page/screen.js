// A Screen shows one of the server's terminals. The shell and its scrollback are the server's, so a reload keeps both.
import { FitAddon, Terminal } from "./vendor.js";
import { connect } from "./api.js";
import { t } from "./words.js";

const BRACKETED_PASTE = 2004;
const encoder = new TextEncoder();
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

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
  #turn = Promise.resolve();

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
          this.#socket.send(JSON.stringify({ drawn: true }));
        }),
    });
    for (const final of ["h", "l"]) {
      terminal.parser.registerCsiHandler({ prefix: "?", final }, (modes) => {
        if (modes.includes(BRACKETED_PASTE)) this.#atPrompt = final === "h";
        return false;
      });
    }
    terminal.onResize(() => tell());
    // The scrollback may hold questions to the terminal, which were answered when they were first asked.
    terminal.onData((keys) => this.#replaying || this.#socket.send(encoder.encode(keys)));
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

  // enter types each command at a prompt, which is when bash asks for bracketed paste. Typed sooner, one
  // would go to whatever is running.
  enter(commands) {
    this.focus();
    const done = this.#turn.then(async () => {
      for (const command of commands) {
        await this.#takePrompt();
        this.#terminal.input("\x05\x15"); // clear the line; Ctrl+Y brings it back
        this.#terminal.paste(command);
        this.#terminal.input("\r");
      }
    });
    this.#turn = done.catch(() => {});
    return done;
  }

  async #takePrompt() {
    const deadline = Date.now() + 60_000;
    while (this.#replaying || !this.#atPrompt || this.#terminal.buffer.active.type !== "normal") {
      if (Date.now() > deadline) throw new Error(t("The terminal is busy. Finish what runs there, or press Ctrl+C in it."));
      await pause(25);
    }
    this.#atPrompt = false;
  }
}
