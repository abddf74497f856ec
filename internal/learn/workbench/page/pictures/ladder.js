import { html } from "../vendor.js";
import { Place } from "../widgets.js";
import { t } from "../words.js";
import { useChoice } from "./choice.js";

export function Ladder({ data, bench, step }) {
  const tallest = data.reduce((best, { rungs }, i) => (rungs.length > data[best].rungs.length ? i : best), 0);
  const describe = ({ variable, host, task }) => `${variable} · ${host} · ${task || t("inventory-only")}`;
  const [ladder, control] = useChoice(data, tallest, t("host-and-task"), describe);
  const { variable, value, rungs, places } = ladder;
  return html`
    <figcaption>
      <code class="grow">
        <b>${variable}</b>
        ${` = ${value || rungs[0].value}`}
      </code>
      ${control}
    </figcaption>
    <ol class="ladder">
      ${rungs.map(
        (rung, i) => html`
          <li class=${i ? "beaten" : "winner"} title=${rung.rule}>
            <span class="rank" title=${t("place-rank", { Rank: rung.rank, Total: places })}>
              <i style=${{ width: `${(100 * rung.rank) / places}%` }} />
              <b>${rung.rank}</b>
            </span>
            <span>
              ${rung.place}${
                !i &&
                html`
                  <span class="pill good">${t("wins")}</span>
                `
              }
            </span>
            <code>${rung.value}</code>
            <span>
              ${
                rung.at.file &&
                html`
                  <${Place} bench=${bench} step=${step} ...${rung.at} />
                `
              }
            </span>
          </li>
        `,
      )}
    </ol>
    <p class="muted">${rungs[1]?.rule ?? t("nothing-else-sets-it")}</p>
  `;
}
