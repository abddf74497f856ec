import { html, useState } from "../vendor.js";

// useChoice picks one of several views of a picture. It gives the chosen item, and a control or a caption.
export function useChoice(items, usual, label, describe) {
  const [chosen, choose] = useState();
  const index = chosen < items.length ? chosen : usual;
  const control =
    items.length > 1
      ? html`
          <select aria-label=${label} value=${index} onChange=${(event) => choose(Number(event.target.value))}>
            ${items.map(
              (item, i) => html`
                <option value=${i}>${describe(item)}</option>
              `,
            )}
          </select>
        `
      : html`
          <span class="muted">${describe(items[0])}</span>
        `;
  return [items[index], control];
}
