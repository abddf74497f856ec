import { html } from "../vendor.js";
import { Icon, Mark, Place } from "../widgets.js";
import { t } from "../words.js";
import { useChoice } from "./choice.js";

export function Inventory({ data, bench, step }) {
  const skipping = data.findLastIndex(({ files }) => files?.some(({ read }) => !read));
  const describe = (each) => (data.length > 1 ? `${data.indexOf(each) + 1}. ${each.command}` : each.command);
  const [{ files, groups }, control] = useChoice(data, skipping < 0 ? data.length - 1 : skipping, t("command"), describe);
  const byName = new Map(groups?.map((group) => [group.name, group]));
  const drawn = new Set();
  // A group with several parents shows what it holds only once.
  const branch = (name) => {
    const { hosts = [], children = [], priority = 1 } = byName.get(name) ?? {};
    if (name === "ungrouped" && !hosts.length) return null;
    const again = drawn.has(name);
    drawn.add(name);
    return html`
      <li>
        <span class="group">${name}</span>
        ${
          priority !== 1 &&
          name !== "all" &&
          html`
            <span class="pill">${t("group-priority", { Priority: priority })}</span>
          `
        }
        ${hosts.map(
          (host) => html`
            <span class="host">
              <${Icon} name="server" />
              ${host}
            </span>
          `,
        )}
        ${
          children.length > 0 &&
          (again
            ? "…"
            : html`
                <ul>
                  ${children.map(branch)}
                </ul>
              `)
        }
      </li>
    `;
  };
  return html`
    <figcaption>${control}</figcaption>
    <div class="inventory">
      <section>
        <p class="label">${t("groups-and-hosts")}</p>
        <ul class="branches">
          ${branch("all")}
        </ul>
      </section>
      <section>
        <p class="label">${t("files")}</p>
        <ul class="sources">
          ${files?.map(
            ({ path, read, broken, reason, line }) => html`
              <li class=${read ? "" : "skipped"}>
                <${Mark} status=${read ? "passed" : broken ? "failed" : "error"} />
                <div>
                  <${Place} bench=${bench} step=${step} file=${path} line=${line} />
                  ${
                    !read &&
                    html`
                      <span class="pill ${broken ? "bad" : "warn"}">${broken ? t("broken") : t("skipped")}</span>
                    `
                  }
                  <p class="muted">${reason}</p>
                </div>
              </li>
            `,
          )}
        </ul>
      </section>
    </div>
  `;
}
