import { html, useState } from "../vendor.js";
import { redraw } from "../store.js";
import { Empty, Tabs } from "../widgets.js";
import { t } from "../words.js";
import { Graph } from "./graph.js";
import { Inventory } from "./inventory.js";
import { Ladder } from "./ladder.js";
import { State } from "./state.js";
import { Tasks } from "./tasks.js";

// kinds lists the pictures. One comes first when the step has a check of the type that it is about.
const kinds = () => [
  { id: "ladder", title: t("precedence"), View: Ladder, about: "variable" },
  { id: "tasks", title: t("tasks-by-host"), View: Tasks },
  { id: "inventory", title: t("inventory"), View: Inventory, about: "inventory" },
  { id: "state", title: t("configuration-state-reality"), View: State },
  { id: "graph", title: t("dependency-graph"), View: Graph, about: "order" },
];

function listed(set = {}) {
  const weight = ({ about }) => Number(set.checks?.includes(about) ?? false);
  const all = kinds()
    .filter(({ id }) => set[id])
    .map((kind) => ({ ...kind, data: set[kind.id] }))
    .sort((a, b) => weight(b) - weight(a));
  return { all, failure: set.failure };
}

// picturesOf gives a step's pictures: of the terminal's nodes or of the graded run, whichever the learner acted on last.
export function picturesOf(bench, step) {
  const { live, nodes } = bench;
  const isHere = live?.step === step.id && live.generation === nodes.generation;
  const sources = [
    { id: "terminal", title: t("in-the-terminal"), ...listed(isHere ? live.pictures : {}) },
    { id: "graded", title: t("graded-run"), ...listed(bench.report?.pictures[step.id]) },
  ].filter(({ all, failure }) => all.length || failure);
  return { all: [], ...(sources.find(({ id }) => id === bench.pictureSource) ?? sources[0]), sources };
}

export function Pictures({ bench, step }) {
  const [chosen, choose] = useState();
  const { id: source, sources, all, failure } = picturesOf(bench, step);
  if (!source)
    return html`
      <${Empty} icon="picture"><p>${t("no-pictures")}</p><//>
    `;
  const { id, View, data } = all.find((kind) => kind.id === chosen) ?? all[0] ?? {};
  const showSource = (id) => {
    bench.pictureSource = id;
    redraw();
  };
  return html`
    <div class="switches">
      <${Tabs} kind="switch" label=${t("pictures")} tabs=${all} current=${id} onSelect=${choose} />
      <${Tabs} kind="switch source" label=${t("picture-source")} tabs=${sources} current=${source} onSelect=${showSource} />
    </div>
    ${
      failure &&
      html`
        <p class="notice failure" role="status">
          ${t("run-failed", { Code: failure.code, Command: failure.command })}${failure.message && `\n${failure.message}`}
        </p>
      `
    }
    ${
      View &&
      html`
        <figure class="picture reading landing" tabindex="0" data-picture=${id} data-source=${source}>
          <${View} key=${step.id + source} data=${data} bench=${bench} step=${step} />
        </figure>
      `
    }
  `;
}
