import { html, useEffect, useState } from "./vendor.js";
import { call } from "./api.js";
import { Header } from "./header.js";
import { Pack } from "./pack.js";
import { ask, attempt } from "./store.js";
import { Icon, Meter } from "./widgets.js";
import { language, t } from "./words.js";

export function Catalogue() {
  const [catalogue, setCatalogue] = useState();
  const [obstacles, setObstacles] = useState({});
  useEffect(() => {
    document.title = "labctl";
    attempt(async () => setCatalogue(await call("GET", "labs")));
    call("GET", "obstacles").then(setObstacles, () => {});
  }, [language()]);
  const courses = [...new Set(catalogue?.labs.map((lab) => lab.course))];
  return html`
    <${Header} />
    <main class="catalogue">
      <div>
        <h1>${catalogue?.title || t("learn-by-running-it")}</h1>
        <p class="lead">${leadOf(catalogue)}</p>
        ${courses.map(
          (course) => html`
            <section>
              <h2>${course === catalogue.title ? t("course-labs") : course || t("other-labs")}</h2>
              <div class="cards">
                ${catalogue.labs
                  .filter((lab) => lab.course === course)
                  .map(
                    (lab) => html`
                      <${Card}
                        key=${lab.id}
                        lab=${lab}
                        obstacle=${obstacles[lab.id]}
                        next=${catalogue.title && lab.id === catalogue.next}
                      />
                    `,
                  )}
              </div>
            </section>
          `,
        )}
        ${
          catalogue?.title &&
          html`
            <${Pack} />
          `
        }
        ${
          catalogue &&
          html`
            <footer>
              <span>${t("work-kept-in", { Dir: catalogue.dir })}</span>
              <a href="licences.txt" target="_blank">${t("licences")}</a>
            </footer>
          `
        }
      </div>
    </main>
  `;
}

function leadOf(catalogue) {
  if (!catalogue?.title) return t("lead");
  const next = catalogue.labs.find(({ id }) => id === catalogue.next);
  return next ? t("course-next", { Title: next.title }) : t("course-done");
}

function Card({ lab, obstacle, next }) {
  const begun = lab.started && !lab.untouched;
  const finished = lab.started && lab.score === lab.max_score;
  const open = () =>
    attempt(async () => {
      const id = encodeURIComponent(lab.id);
      if (!lab.started) await call("POST", `labs/${id}`);
      location.hash = `#/${id}`;
    });
  // The reason is in a dialog: it comes late, and must not move the buttons under the pointer.
  const explain = () =>
    ask({
      title: lab.title,
      body: html`
        <pre class="code output">${obstacle}</pre>
      `,
    });
  const size = [t("step-count", { Count: lab.steps }), lab.minutes > 0 && t("minutes", { Count: lab.minutes })]
    .filter(Boolean)
    .join(" · ");
  return html`
    <article class="card" data-lab=${lab.id}>
      <div class="about">
        <h3>
          ${lab.title}
          <code>${lab.id}</code>
        </h3>
        <p class="muted">${lab.problem || lab.summary}</p>
        ${
          lab.due &&
          html`
            <p class="due ${lab.overdue ? "bad" : ""}">${lab.due}</p>
          `
        }
      </div>
      ${
        !lab.problem &&
        html`
          <div class="progress">
            <span class="points">${begun ? t("points", { Score: lab.score, Most: lab.max_score }) : size}</span>
            ${
              obstacle &&
              html`
                <button class="link obstacle" onClick=${explain}>${t("cannot-run")}</button>
              `
            }
            ${
              begun &&
              !obstacle &&
              html`
                <${Meter} value=${lab.score} max=${lab.max_score} />
              `
            }
          </div>
          <button class=${next || (begun && !finished) ? "primary" : ""} disabled=${obstacle && !lab.started} onClick=${open}>
            ${finished ? t("review") : begun ? t("continue") : t("start")}
            <${Icon} name="next" />
          </button>
        `
      }
    </article>
  `;
}
