import { html } from "../vendor.js";
import { t } from "../words.js";

export function Tasks({ data: { runs, rows }, bench, step }) {
  const heading = (run, i) => {
    const number = bench.lab.steps.findIndex(({ id }) => id === run.step) + 1;
    if (run.step !== step.id) return t("run-before", { Step: number });
    if (run.again) return t("run-again-by-the-check");
    return runs.filter((other) => other.step === step.id).length > 1 ? t("run-number", { Number: i + 1 }) : t("this-step");
  };
  const columns = runs.flatMap((run, i) => (run.hosts ?? []).map((host, k) => ({ run: i, ...host, edge: k ? "" : "edge" })));
  const cell = (row, { run, host, edge }) => {
    const { outcome, masked, message } = row.cells[run]?.[host] ?? {};
    return html`
      <td class=${edge}>
        ${
          outcome &&
          html`
            <span class="outcome ${masked ? "masked" : outcome}" title=${message}>${outcome}${masked && " *"}</span>
          `
        }
      </td>
    `;
  };
  const name = (row) => {
    const path = bench.locate(row.at.file, step);
    return path
      ? html`
          <button class="link" onClick=${() => bench.openFile(path, row.at.line)}>${row.name}</button>
        `
      : row.name;
  };
  const masks = rows.some((row) => row.cells.some((cells) => Object.values(cells ?? {}).some(({ masked }) => masked)));
  return html`
    <table class="grid">
      <thead>
        <tr>
          <td />
          ${runs.map(
            (run, i) => html`
              <th class="edge" colspan=${run.hosts?.length} title=${run.command}>${heading(run, i)}</th>
            `,
          )}
        </tr>
        <tr>
          <td />
          ${columns.map(
            ({ host, edge }) => html`
              <th class=${edge} scope="col"><code>${host}</code></th>
            `,
          )}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) => html`
            <tr>
              <th scope="row">
                ${name(row)}${
                  row.handler &&
                  html`
                    <span class="pill">${t("handler")}</span>
                  `
                }
              </th>
              ${columns.map((column) => cell(row, column))}
            </tr>
          `,
        )}
      </tbody>
      <tfoot>
        <tr>
          <td />
          ${columns.map(
            ({ changed, edge }) => html`
              <td class=${edge}><code class=${changed ? "changes" : "settled"}>changed=${changed}</code></td>
            `,
          )}
        </tr>
      </tfoot>
    </table>
    ${
      masks &&
      html`
        <p class="muted">* ${t("change-hidden")}</p>
      `
    }
  `;
}
