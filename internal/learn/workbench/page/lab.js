import { html, useEffect, useLayoutEffect, useMemo } from "./vendor.js";
import { Bench } from "./bench.js";
import { Desk } from "./desk.js";
import { CLOSING, Guide, INTRO } from "./guide.js";
import { Header } from "./header.js";
import { Terminals } from "./terminals.js";
import { Empty, Icon, Meter, Split } from "./widgets.js";
import { t } from "./words.js";

export function LabView({ id, stepID }) {
  const bench = useMemo(() => Bench.of(id), [id]);
  useEffect(() => bench.attend(), [bench]);
  useLayoutEffect(() => {
    const onKey = (event) => handleKey(event, bench, bench.step(stepID));
    addEventListener("keydown", onKey, true);
    return () => removeEventListener("keydown", onKey, true);
  }, [bench, stepID]);

  const { lab } = bench;
  const step = bench.step(stepID);
  const known = Boolean(step) || stepID === INTRO || stepID === CLOSING;
  useLayoutEffect(() => {
    if (lab) document.title = `${lab.title} · labctl`;
    if (lab && !known && bench.result) location.replace(bench.href(resumeAt(bench)));
  });
  useLayoutEffect(() => {
    if (lab && known && (step || !bench.nodes.up)) bench.visit(step ?? lab.steps.at(stepID === INTRO ? 0 : -1));
  }, [stepID, Boolean(lab)]);

  if (!lab || !known) {
    return html`
      <${Header} />
      <${Empty} icon=${bench.refusal ? "warning" : "server"}>
        <p>${bench.refusal || t("starting-the-nodes")}</p>
        ${
          bench.refusal &&
          html`
            <a href="#/">${t("all-labs")}</a>
          `
        }
      <//>
    `;
  }
  const score = bench.result?.score ?? 0;
  return html`
    <${Header}>
      <${Icon} name="next" />
      <span class="title grow" title=${lab.dir}>${lab.title}</span>
      <span class="grading" data-busy=${String(bench.grading)}>${t("grading")}</span>
      <${Meter} value=${score} max=${lab.max_score} />
      <span id="score" class="points">${t("points", { Score: score, Most: lab.max_score })}</span>
    <//>
    ${
      bench.lost &&
      html`
        <p class="notice" role="alert">${t("not-answering")}</p>
      `
    }

    <main class="lab">
      <${Split} name="guide-width" initial=${37}>
        <${Guide} bench=${bench} pageID=${stepID} />
        <${Split} name="desk-height" stacked initial=${56}>
          <${Desk} bench=${bench} step=${step} />
          <${Terminals} bench=${bench} step=${step} />
        <//>
      <//>
    </main>
  `;
}

// resumeAt is the first unfinished step, or the introduction for someone who has passed none.
function resumeAt(bench) {
  const unfinished = bench.unfinished();
  if (unfinished === bench.lab.steps[0] && !Object.keys(bench.answers).length) return INTRO;
  return unfinished?.id ?? CLOSING;
}

function handleKey(event, bench, step) {
  if ((event.ctrlKey || event.metaKey) && !event.altKey && event.key?.toLowerCase() === "s") {
    bench.saveAll();
  } else if ((event.ctrlKey || event.metaKey) && event.key === "Enter" && step?.script) {
    if (!event.repeat) bench.saveCommands(step);
  } else if (event.key === "F6") {
    const panes = [...document.querySelectorAll(".pane")];
    const at = panes.findIndex((pane) => pane.contains(document.activeElement));
    const pane = panes.at((at + (event.shiftKey ? -1 : 1)) % panes.length);
    (pane?.querySelector(".landing, .cm-content, .screen textarea") ?? pane?.querySelector("[tabindex='0']"))?.focus();
  } else {
    return;
  }
  event.preventDefault();
  event.stopPropagation();
}
