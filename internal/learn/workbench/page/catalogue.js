import { html, useEffect, useState } from "./vendor.js";
import { call } from "./api.js";
import { Header } from "./header.js";
import { attempt } from "./store.js";
import { Icon, Meter } from "./widgets.js";
import { language, t } from "./words.js";

export function Catalogue() {
  const [catalogue, setCatalogue] = useState();
  useEffect(() => {
    document.title = "labctl";
    attempt(async () => setCatalogue(await call("GET", "labs")));
  }, [language()]);
  const courses = [...new Set(catalogue?.labs.map((lab) => lab.course))];
  return html`
    <${Header} />
    <main class="catalogue">
      <div>
        <h1>${t("Learn by running it")}</h1>
        <p class="lead">
          ${t("Write real Ansible and OpenTofu, run it on your own nodes, and be graded on what really happened.")}
        </p>
        ${courses.map(
          (course) => html`
            <section>
              <h2>${course || t("Other labs")}</h2>
              <div class="cards">
                ${catalogue.labs
                  .filter((lab) => lab.course === course)
                  .map(
                    (lab) => html`
                      <${Card} key=${lab.id} lab=${lab} />
                    `,
                  )}
              </div>
            </section>
          `,
        )}
        ${
          catalogue &&
          html`
            <footer>
              <span>${t("Your work is kept in {0}", catalogue.dir)}</span>
              <a href="licences.txt" target="_blank">${t("Licences")}</a>
            </footer>
          `
        }
      </div>
    </main>
  `;
}

function Card({ lab }) {
  const finished = lab.started && lab.score === lab.max_score;
  const open = () =>
    attempt(async () => {
      const id = encodeURIComponent(lab.id);
      if (!lab.started) await call("POST", `labs/${id}`);
      location.hash = `#/${id}`;
    });
  const size = [t("{0} steps", lab.steps), lab.minutes > 0 && t("{0} min", lab.minutes)].filter(Boolean).join(" · ");
  return html`
    <article class="card" data-lab=${lab.id}>
      <div class="about">
        <h3>
          ${lab.title}
          <code>${lab.id}</code>
        </h3>
        <p class="muted">${lab.problem || lab.summary}</p>
      </div>
      ${
        !lab.problem &&
        html`
          <div class="progress">
            <span class="points">${lab.started ? t("{0} / {1} points", lab.score, lab.max_score) : size}</span>
            ${
              lab.started &&
              html`
                <${Meter} value=${lab.score} max=${lab.max_score} />
              `
            }
          </div>
          <button class=${lab.started && !finished ? "primary" : ""} onClick=${open}>
            ${finished ? t("Review") : lab.started ? t("Continue") : t("Start")}
            <${Icon} name="next" />
          </button>
        `
      }
    </article>
  `;
}
