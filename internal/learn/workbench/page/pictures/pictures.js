import { html, useState } from "../vendor.js";
import { Empty, Tabs } from "../widgets.js";
import { t } from "../words.js";
import { Graph } from "./graph.js";
import { Inventory } from "./inventory.js";
import { Ladder } from "./ladder.js";
import { State } from "./state.js";
import { Tasks } from "./tasks.js";

// kinds lists the pictures. One comes first when the step has a check of the type that it is about.
const kinds = () => [
  { id: "ladder", title: t("Precedence"), View: Ladder, about: "variable" },
  { id: "tasks", title: t("Tasks by host"), View: Tasks },
  { id: "inventory", title: t("Inventory"), View: Inventory, about: "inventory" },
  { id: "state", title: t("Configuration, state, reality"), View: State },
  { id: "graph", title: t("Dependency graph"), View: Graph, about: "order" },
];

export function picturesOf(bench, step) {
  const set = bench.report?.pictures[step.id] ?? {};
  const weight = ({ about }) => Number(set.checks?.includes(about) ?? false);
  return kinds()
    .filter(({ id }) => set[id])
    .map((kind) => ({ ...kind, data: set[kind.id] }))
    .sort((a, b) => weight(b) - weight(a));
}

export function Pictures({ bench, step }) {
  const [chosen, choose] = useState();
  const all = picturesOf(bench, step);
  if (!all.length) {
    return html`
      <${Empty} icon="picture">
        <p>${t("Pictures are drawn from the graded run. This step has not run Ansible or OpenTofu yet.")}</p>
      <//>
    `;
  }
  const { id, View, data } = all.find((kind) => kind.id === chosen) ?? all[0];
  return html`
    <${Tabs} kind="switch" label=${t("Pictures")} tabs=${all} current=${id} onSelect=${choose} />
    <figure class="picture reading landing" tabindex="0" data-picture=${id}>
      <${View} key=${step.id} data=${data} bench=${bench} step=${step} />
    </figure>
  `;
}
