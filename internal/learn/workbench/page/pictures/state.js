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
    const onDisk = object && [
      { name: "sha1", value: object.sha1, tone },
      { name: t("content"), value: JSON.stringify(object.content), tone },
      { name: t("path"), value: object.path },
    ];
    // A file's id and content differ together. An object in the cloud says which of its attributes do.
    const differs = (each) => (object?.attributes ? each.differs : each.name === "id" || each.name === "content");
    const toned = (list) => list.map((each) => ({ ...each, tone: differs(each) ? tone : "" }));
    const real = object?.attributes ? toned(object.attributes) : onDisk;
    return html`
      <p class="address">
        <code>${address}</code>
        ${
          drifted &&
          html`
            <span class="pill bad">${recorded ? t("drifted") : t("unmanaged")}</span>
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
          : absent(planned ? t("not-in-the-configuration") : t("no-plan-could-be-made"))
      }
      ${
        action
          ? sign(action === "no-op", t("plan-says", { Action: action }))
          : html`
              <span />
            `
      }
      ${recorded ? pairs(toned(recorded)) : absent(t("not-in-the-state"))}
      ${
        object
          ? sign(!drifted, drifted ? t("state-differs") : t("state-agrees"))
          : html`
              <span />
            `
      }
      ${object?.exists ? pairs(real) : absent(object ? t("no-object", { Path: object.path }) : t("exists-only-in-the-state"))}
    `;
  };
  return html`
    <div class="trio">
      <p class="label">${t("configuration")}</p>
      <span />
      <p class="label" title=${file}>
        ${t("state")}${
          exists &&
          html`
            <span class="pill">serial ${serial}</span>
          `
        }
      </p>
      <span />
      <p class="label">${t("real-object")}</p>
      ${resources.map(row)}
    </div>
  `;
}
