// A Bench is the page's side of one open lab: what the server last said, and the files open in the editor.
import { call, connect } from "./api.js";
import { Document } from "./documents.js";
import { Drafts } from "./drafts.js";
import { Screen } from "./screen.js";
import { ask, attempt, redraw, showLanguage, tell } from "./store.js";
import { t } from "./words.js";

const benches = new Map();

addEventListener("beforeunload", (event) => {
  if ([...benches.values()].some((bench) => bench.unsaved().length)) event.preventDefault();
});

export class Bench {
  lab = null;
  files = [];
  answers = {};
  hints = {};
  report = null;
  grading = true;
  nodes = {};
  live = null; // the pictures of the terminals' nodes
  pictureSource = "graded"; // or "terminal": whichever the learner acted on last
  lost = false;
  refusal = "";

  documents = new Map();
  document = null;
  wantedLine = 0;
  tab = "editor";
  solving = "";
  screens = new Map();
  node = "control";
  #moves = 0; // requests to move the nodes that are under way
  #wantedStep = ""; // that the last of them asks for
  #askedToSave = false;
  #resumed = false;
  #lastMove = Promise.resolve();
  #openings = 0;
  #visited = null;

  // A Bench outlasts a visit to the catalogue, and so do its unsaved edits.
  static of(id) {
    if (!benches.has(id)) benches.set(id, new Bench(id));
    return benches.get(id);
  }

  constructor(id) {
    this.id = encodeURIComponent(id);
    this.api = `labs/${this.id}`;
    this.drafts = new Drafts(this.api);
  }

  // attend follows the server until the function that it returns is called.
  attend() {
    const socket = connect(`${this.api}/events`, {
      message: (data) => this.#hear(JSON.parse(data)),
      drop: async () => {
        this.lost = true;
        this.refusal = await call("GET", this.api).then(
          () => "",
          (error) => error.message,
        );
        redraw();
      },
    });
    return () => socket.close();
  }

  #hear({ folder, nodes, ...rest }) {
    const { live } = rest;
    if (live?.commands > (live?.generation === this.live?.generation ? this.live?.commands : 0)) this.pictureSource = "terminal";
    if (this.lost) this.drafts.send();
    Object.assign(this, rest, { lost: false });
    if (rest.lab) showLanguage(rest.lab.lang);
    if (rest.lab && !this.#resumed) this.#resumeDrafts();
    if (folder) {
      Object.assign(this, folder);
      for (const document of this.documents.values()) this.#follow(document);
    }
    if (nodes) {
      // `save` and `next` in the terminal move the nodes on, and the guide goes with them.
      const movedOn = this.nodes.up && !this.nodes.moving && !this.#moves && nodes.step !== this.nodes.step;
      if (movedOn && this.#visited?.id === this.nodes.step) location.hash = this.href(nodes.step || "_end");
      if (nodes.editing && nodes.editing !== this.nodes.editing) this.openFile(nodes.editing, 1);
      this.nodes = nodes;
      this.#dropClicksBefore(nodes.generation);
    }
    redraw();
  }

  async #resumeDrafts() {
    this.#resumed = true;
    await attempt(() => this.drafts.load(this.lab.dir));
    for (const [key, draft] of Object.entries(this.drafts.all)) {
      if (!draft || !key.startsWith("file:")) continue;
      await attempt(async () => (await this.#load(key.slice("file:".length))).resume(draft));
    }
    const paths = this.unsaved().map(({ path }) => path);
    if (!paths.length) return;
    await this.openFile(paths[0]);
    tell(t("drafts-resumed", { Paths: paths.join(", ") }));
  }

  #dropClicksBefore(generation) {
    if (this.screens.get("control")?.cancel(generation)) tell(t("clicks-dropped"));
  }

  async #follow(document) {
    const existed = document.base?.version;
    await document.refresh().catch(() => {});
    const stillOpen = this.documents.get(document.path) === document;
    if (stillOpen && existed && !document.base.version && !document.dirty) this.closeFile(document.path);
  }

  get result() {
    return this.report?.result;
  }

  href = (pageID) => `#/${this.id}/${pageID}`;
  step = (id) => this.lab?.steps.find((step) => step.id === id);
  resultOf = (step) => this.result?.steps.find(({ id }) => id === step.id);
  unfinished = () => this.lab.steps.find((step) => this.resultOf(step)?.status !== "passed");
  has = (path) => this.files.some((file) => file.path === path && !file.dir);
  unsaved = () => [...this.documents.values()].filter((document) => document.dirty);
  awaitsPrediction = (step) => step.questions.some(({ id, kind }) => kind === "prediction" && !this.answers[id]);

  points(step) {
    const total = (key) => this.resultOf(step)?.checks.reduce((sum, check) => sum + check[key], 0) ?? 0;
    return { score: total("score"), max: total("max_score") };
  }

  // standing is a step's status, except that one which the learner has not begun is still to do.
  standing(step) {
    const status = this.resultOf(step)?.status ?? "open";
    const isNext = step === this.unfinished();
    const answeredWrongly = step.questions.some(
      (each) => this.answers[each.id] && this.verdictOn(step, each)?.status === "failed",
    );
    // A change to the files that all steps share counts towards the first unfinished one.
    const workedOn = this.report?.begun[step.id] && !this.report.unscripted[step.id] && (isNext || step.script || step.files);
    return status === "passed" || (status === "error" && isNext) || answeredWrongly || workedOn ? status : "open";
  }

  // didNotStart reports whether a step stopped at a fault that gives away nothing of its outcome, such as bad syntax.
  didNotStart = (step) => /^(tool-error|script-error|unsupported|.*-limit)$/.test(this.resultOf(step)?.reason ?? "");

  // verdictOn is the check of a question, if the answer that it judged is the one on the sheet now.
  verdictOn(step, { id, check }) {
    if (this.report?.answers[id]?.text !== this.answers[id]?.text) return undefined;
    const { checks, message } = this.resultOf(step);
    const unjudged = checks[check].status !== "passed" && message && checks[check].message === message;
    return unjudged ? { status: "open" } : checks[check];
  }

  async answer(id, text) {
    this.answers = await call("PUT", `${this.api}/answers/${id}`, { text });
  }

  // locate gives the file of the folder that stands at a path of /workspace during a step.
  locate(name, step) {
    const layers = this.lab.steps
      .slice(0, this.lab.steps.indexOf(step) + 1)
      .flatMap(({ files }) => (files ? `${files}/${name}` : []));
    return [name, ...layers].findLast(this.has);
  }

  // opens reports whether a name in the guide is a file to open: one that is there, or that a step might add to its own.
  opens(name, step) {
    return Boolean(this.locate(name, step) || (step?.files && /^\w[\w./-]*\.(ya?ml|tf|tfvars|ini|cfg|j2|sh)$/.test(name)));
  }

  // ownCopy is where a step keeps its version of a file, if it keeps its own files and this is not one of them.
  ownCopy(path, step) {
    const layer = this.lab.steps.find(({ files }) => files && path.startsWith(`${files}/`));
    const shared = path === "answers.txt" || path === "GUIDE.md" || this.lab.steps.some(({ script }) => script === path);
    if (!step?.files || layer === step || (shared && !layer)) return undefined;
    return `${step.files}/${layer ? path.slice(layer.files.length + 1) : path}`;
  }

  // openFor opens a path of /workspace as a step would edit it: an earlier step's file is only the text to begin from.
  openFor(name, step, line) {
    const standing = this.locate(name, step);
    return this.openFile(this.ownCopy(standing ?? name, step) ?? standing ?? name, line, standing);
  }

  // editOwnCopy goes from a shared file to the step's copy of it, and takes unsaved edits along.
  async editOwnCopy(shared, step) {
    const path = this.ownCopy(shared.path, step);
    await this.openFor(path.slice(step.files.length + 1), step, 1);
    const copy = this.documents.get(path);
    if (!shared.dirty || !copy) return;
    await attempt(async () => {
      const { draft, base } = shared;
      if (copy.dirty) await copy.discard();
      // Where the copy has changes of its own, the learner chooses between the two.
      const version = copy.base.version && copy.base.text !== base.text ? "other" : copy.base.version;
      copy.resume({ text: draft.text, version });
      shared.adopt(shared.conflict ?? base);
      tell(t("edits-moved", { Copy: path, Path: shared.path }));
    });
  }

  async #load(path) {
    if (!this.documents.has(path)) this.documents.set(path, new Document(this, path));
    const document = this.documents.get(path);
    try {
      await document.refresh();
    } finally {
      if (!document.view) this.documents.delete(path);
    }
    return document;
  }

  // openFile puts a file in the editor. Given a line, it also brings the editor to the front, with the focus there.
  async openFile(path, line = 0, seedPath = undefined) {
    const turn = ++this.#openings;
    // At once: a later opening, as on a change of step, takes this one's place and leaves the tab alone.
    if (line) this.tab = "editor";
    await attempt(async () => {
      const document = await this.#load(path);
      if (seedPath && !document.base.version && !document.dirty) await document.seed(new Document(this, seedPath));
      if (turn === this.#openings) Object.assign(this, { document, wantedLine: line });
    });
  }

  closeFile(path) {
    this.documents.delete(path);
    if (this.document?.path === path) this.document = null;
    redraw();
  }

  saveAll() {
    return attempt(async () => {
      for (const document of this.unsaved()) {
        this.pictureSource = "graded";
        if (await document.save()) continue;
        Object.assign(this, { document, tab: "editor" });
        return false;
      }
      return true;
    });
  }

  showSolution(step) {
    Object.assign(this, { solving: step.id, tab: "solution" });
    redraw();
  }

  // visit opens the file that a step is about, and brings the nodes along unless work on them would be lost.
  visit(step) {
    if (step.id === this.#visited?.id) return;
    this.#visited = step;
    const name = this.#subjectOf(step);
    if (name && !this.document?.dirty) this.openFor(name, step);

    const { steps } = this.lab;
    const at = this.step(this.nodes.step);
    const leftBehind = at && steps.indexOf(at) < steps.indexOf(step) && this.resultOf(at)?.status === "passed";
    if ((!this.nodes.used || leftBehind) && !this.#editorIsOpen) this.moveNodes(step).catch(() => {}); // the bar shows why
  }

  #subjectOf(step) {
    const own = this.files.find(({ path, dir }) => !dir && step.files && path.startsWith(`${step.files}/`))?.path;
    const named = [...step.guide.matchAll(/`([^`\s]+)`/g)].map((match) => match[1]).filter((name) => name !== "answers.txt");
    const ran = this.document ? [] : (step.run?.split(/\s+/) ?? []);
    return [own, ...named, step.script, ...ran].find((name) => name && this.opens(name, step));
  }

  get #editorIsOpen() {
    return [...this.screens.values()].some((screen) => screen.showsEditor);
  }

  // moveNodes gives the nodes as they then are, or null if the learner declined or has asked for another step since.
  async moveNodes(step, fresh = false) {
    if ((fresh || step.id !== this.nodes.step) && this.#editorIsOpen) {
      const title = t("replace-nodes");
      const body = t("editor-is-open");
      if (!(await ask({ title, body, action: t("replace"), danger: true }))) return null;
    }
    if (fresh || step.id !== this.nodes.step) this.#dropClicksBefore((this.nodes.generation ?? 0) + 1);
    this.#moves++;
    this.#wantedStep = step.id;
    const url = `${this.api}/steps/${step.id}/nodes${fresh ? "?fresh" : ""}`;
    const wanted = () => this.#wantedStep === step.id;
    const done = this.#lastMove
      .then(() => wanted() && call("POST", url))
      .then((nodes) => (wanted() && nodes) || null)
      .finally(() => this.#moves--);
    this.#lastMove = done.catch(() => {});
    return done;
  }

  async finishEditing() {
    if (await this.saveAll()) this.screenOf("control").press("\r");
  }

  screenOf(node) {
    if (!this.screens.has(node)) this.screens.set(node, new Screen(`${this.api}/terminals/${encodeURIComponent(node)}`, node));
    return this.screens.get(node);
  }

  // run types commands on the control node, once that stands at the step and has every edit.
  async run(commands, step) {
    this.node = "control";
    if (!(await this.saveAll())) return;
    await attempt(async () => {
      const nodes = step ? await this.moveNodes(step) : this.nodes;
      if (nodes?.generation >= this.nodes.generation) this.screenOf("control").enter(commands, nodes.generation);
    });
  }

  canSaveCommands = (step) =>
    Boolean(step?.script) && step.id === this.nodes.step && !this.#askedToSave && !this.screenOf("control").isAt("save");

  async saveCommands(step) {
    if (!this.canSaveCommands(step)) return;
    this.#askedToSave = true;
    await this.run(["save"], step);
    this.#askedToSave = false;
    redraw();
  }
}
