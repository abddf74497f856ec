import { html } from "../vendor.js";
import { highlight } from "../syntax.js";
import { Place } from "../widgets.js";
import { t } from "../words.js";

const shortened = (value = "") => value.replace(/\b([0-9a-f]{10})[0-9a-f]{22,}/g, "$1…");

export function State({ data: { file, exists, serial, planned, resources }, bench, step }) {
  const absent = (text) => html`
    <div class="box absent">${text}</div>
  `;
  const sign = (same, why) => html`
    <span class="sign ${same ? "good" : "bad"}" role="img" title=${why} aria-label=${why}>${same ? "=" : "≠"}</span>
  `;
  const pairs = (list) => html`
    <dl class="box">
      ${list.map(
        ({ name, value, tone }) => html`
          <dt>${name}</dt>
          <dd class=${tone} title=${value}>${shortened(value)}</dd>
        `,
      )}
    </dl>
  `;
  const row = ({ address, block, at, action, recorded, object }) => {
    const drifted = object && (recorded ? !object.matches : object.exists);
    const tone = drifted && recorded ? "differs" : "";
    const real = object && [
      { name: "sha1", value: object.sha1, tone },
      { name: t("content"), value: JSON.stringify(object.content), tone },
      { name: t("path"), value: object.path },
    ];
    return html`
      <p class="address">
        <code>${address}</code>
        ${
          drifted &&
          html`
            <span class="pill bad">${recorded ? t("drifted") : t("exists, but the state does not know it")}</span>
          `
        }
        ${
          at.file &&
          html`
            <${Place} bench=${bench} step=${step} ...${at} />
          `
        }
      </p>
      ${
        block
          ? html`
              <pre class="box">${highlight(block, "hcl")}</pre>
            `
          : absent(planned ? t("Not in the configuration") : t("No plan could be made"))
      }
      ${
        action
          ? sign(action === "no-op", t("A plan without refresh says: {0}", action))
          : html`
              <span />
            `
      }
      ${recorded ? pairs(recorded.map((each) => ({ ...each, tone: each.name === "id" || each.name === "content" ? tone : "" }))) : absent(t("Not in the state"))}
      ${
        object
          ? sign(!drifted, drifted ? t("The state and the real object differ") : t("The state and the real object agree"))
          : html`
              <span />
            `
      }
      ${object?.exists ? pairs(real) : absent(object ? t("There is no {0}", object.path) : t("Exists only in the state"))}
    `;
  };
  return html`
    <div class="trio">
      <p class="label">${t("Configuration")}</p>
      <span />
      <p class="label" title=${file}>
        ${t("State")}${
          exists &&
          html`
            <span class="pill">serial ${serial}</span>
          `
        }
      </p>
      <span />
      <p class="label">${t("Real object")}</p>
      ${resources.map(row)}
    </div>
  `;
}
