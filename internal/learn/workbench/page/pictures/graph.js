import { html } from "../vendor.js";
import { t } from "../words.js";

const [HEIGHT, GAP_X, GAP_Y, MARGIN, LETTER] = [46, 44, 44, 22, 7.3];

// layOut puts each block one column to the right of the last that it needs.
function layOut(edges) {
  const blocks = new Map();
  const columns = [];
  const place = (name) => {
    if (blocks.has(name)) return blocks.get(name);
    const dot = name.lastIndexOf(".");
    const block = { name, type: name.slice(0, dot), label: name.slice(dot + 1), column: 0 };
    blocks.set(name, block);
    block.needs = (edges[name] ?? []).map(place);
    block.column = Math.max(-1, ...block.needs.map(({ column }) => column)) + 1;
    (columns[block.column] ??= []).push(block);
    return block;
  };
  Object.keys(edges).forEach(place);

  const tallest = Math.max(...columns.flatMap((column) => column.length));
  let x = 1;
  columns.forEach((column) => {
    const width = 28 + LETTER * Math.max(10, ...column.flatMap(({ type, label }) => [type.length * 0.9, label.length * 1.1]));
    const pull = ({ needs }) => needs.reduce((sum, need) => sum + (need.y ?? 0), 0) / (needs.length || 1);
    column.sort((a, b) => pull(a) - pull(b));
    column.forEach((block, row) =>
      Object.assign(block, { x, width, y: MARGIN + (row + (tallest - column.length) / 2) * (HEIGHT + GAP_Y) }),
    );
    x += width + GAP_X;
  });
  return { blocks: [...blocks.values()], width: x - GAP_X + 1, height: 2 * MARGIN + tallest * (HEIGHT + GAP_Y) - GAP_Y };
}

// curve runs from a block to one that it needs, arching over any column between them.
function curve(from, to) {
  const [x1, y1, x2, y2] = [from.x, from.y + HEIGHT / 2, to.x + to.width + 2, to.y + HEIGHT / 2];
  const arch = from.column - to.column > 1 ? -HEIGHT * 1.2 : 0;
  return `M${x1} ${y1}C${x1 - GAP_X * 0.6} ${y1 + arch} ${x2 + GAP_X * 0.6} ${y2 + arch} ${x2} ${y2}`;
}

export function Graph({ data: { edges, created, destroyed }, bench }) {
  const { blocks, width, height } = layOut(edges);
  const orders = [
    { order: created, tone: "good", title: "created", dy: 0 },
    { order: destroyed, tone: "bad", title: "destroyed", dy: HEIGHT },
  ].filter(({ order }) => order);
  const badge = (block, { order, tone, dy }) => {
    const turn = order.operations.findIndex((operation) => operation.block === block.name) + 1;
    return (
      turn > 0 &&
      html`
        <g class="turn ${tone}" transform="translate(${block.width - 16} ${dy})">
          <circle r="10" />
          <text y="4">${turn}</text>
        </g>
      `
    );
  };
  const sequence = ({ order, tone, title }) => {
    const number = bench.lab.steps.findIndex(({ id }) => id === order.step) + 1;
    return html`
      <dt class=${tone}>${title === "created" ? t("created-in", { Step: number }) : t("destroyed-in", { Step: number })}</dt>
      <dd>
        ${order.operations.map(
          ({ address }, i) => html`
            <span title=${address}>
              <b class=${tone}>${i + 1}</b>
              ${address.replace(/^\w+\.(?=[\w-]+(\[|$))/, "")}
            </span>
          `,
        )}
      </dd>
    `;
  };
  return html`
    <svg
      class="graph"
      viewBox="0 0 ${width} ${height}"
      style=${{ maxWidth: `${width * 1.3}px`, minWidth: `${width * 0.7}px` }}
      role="img"
      aria-label=${t("dependency-graph")}
    >
      <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" orient="auto">
        <path d="M0 0l8 4-8 4z" />
      </marker>
      ${blocks.flatMap((block) =>
        block.needs.map(
          (need) => html`
            <path class="edge" d=${curve(block, need)} marker-end="url(#arrow)" />
          `,
        ),
      )}
      ${blocks.map(
        (block) => html`
          <g transform="translate(${block.x} ${block.y})">
            <rect width=${block.width} height=${HEIGHT} rx="8" />
            <text class="type" x="12" y="18">${block.type}</text>
            <text class="name" x="12" y="35">${block.label}</text>
            ${orders.map((order) => badge(block, order))}
          </g>
        `,
      )}
    </svg>
    <dl class="orders">${orders.map(sequence)}</dl>
    ${
      !orders.length &&
      html`
        <p class="muted">${t("no-orders")}</p>
      `
    }
    <p class="muted">${t("arrow-legend")}</p>
  `;
}
