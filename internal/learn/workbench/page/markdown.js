// A guide is untrusted. Its tokens become elements one by one, so no text of it is ever parsed as HTML.
import { MarkdownIt, h, html } from "./vendor.js";
import { highlight } from "./syntax.js";
import { Icon } from "./widgets.js";
import { t } from "./words.js";

const parser = new MarkdownIt({ html: false });
const marker = /^<!-- question: ([a-z0-9-]+) -->$/;
const plainTags = /^(p|h[1-6]|ul|ol|li|blockquote|strong|em|s|table|thead|tbody|tr|th|td)$/;

// Text in these scripts has no spaces between words, so a line break in the source is not one either.
const unspaced = /[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]$/;

// Markdown draws text. Optional: run(...commands), file(name) giving a function that opens it, and question(id).
export function Markdown({ text, ...actions }) {
  const spaced = text.replace(/^<!-- question: .* -->$/gm, "\n$&\n");
  return html`
    <div class="prose">${elements(parser.parse(spaced, {}), actions)}</div>
  `;
}

function elements(tokens, actions) {
  const open = [[]];
  const opening = [];
  tokens.forEach((token, i) => {
    if (token.nesting > 0) {
      open.push([]);
      opening.push(token);
    } else if (token.nesting < 0) {
      const children = open.pop();
      open.at(-1).push(container(opening.pop(), children, tokens[i - 1], actions));
    } else {
      open.at(-1).push(leaf(token, tokens[i - 1], actions));
    }
  });
  return open[0];
}

function container(token, children, last, actions) {
  if (token.tag === "p" && /^<!--[^]*-->$/.test(last.content)) {
    const id = last.content.match(marker)?.[1];
    return id && actions.question?.(id);
  }
  if (token.tag === "a" && /^https?:\/\//i.test(token.attrGet("href"))) {
    return html`
      <a href=${token.attrGet("href")} target="_blank" rel="noreferrer noopener">${children}</a>
    `;
  }
  if (token.hidden || !plainTags.test(token.tag)) return children;
  const element = h(token.tag, { start: token.attrGet("start") }, children);
  return token.tag === "table"
    ? html`
        <div class="scroller">${element}</div>
      `
    : element;
}

function leaf(token, previous, actions) {
  switch (token.type) {
    case "inline":
      return elements(token.children, actions);
    case "softbreak":
      return unspaced.test(previous?.content ?? "") ? "" : " ";
    case "hardbreak":
    case "hr":
      return h(token.tag);
    case "code_inline": {
      const open = actions.file?.(token.content);
      const code = html`
        <code>${token.content}</code>
      `;
      return open
        ? html`
            <button class="link" title=${t("open-in-the-editor")} onClick=${open}>${code}</button>
          `
        : code;
    }
    case "fence":
    case "code_block":
      return html`
        <${Code} text=${token.content.trimEnd()} language=${token.info.trim().split(/\s/)[0]} run=${actions.run} />
      `;
    default:
      return token.content; // text, or an image's description: nothing is ever loaded
  }
}

// commandsOf splits a block into lines that can run alone. Where the shell's grammar might join lines, it does not.
function commandsOf(text) {
  const lines = text.split(/(?<!\\)\n/).filter((line) => line.trim());
  const unfinished = (line) =>
    /<<|^\s|[|&({]\s*$|^(#|(for|while|until|if|case)\b)|['"]/.test(line.replace(/'[^']*'|"[^"]*"/g, "_"));
  return lines.some(unfinished) ? [text] : lines;
}

export function Code({ text, language, run }) {
  if (!run || !/^(sh|bash|shell)$/.test(language))
    return html`
      <pre class="code">${highlight(text, language)}</pre>
    `;
  // What runs is exactly what is shown: no control character, and none that hides or reorders text.
  text = text.replace(/[^\P{C}\n\t]/gu, "\ufffd");
  const commands = commandsOf(text);
  return html`
    <div class="commands">
      ${commands.map(
        (command) => html`
          <div class="command">
            <button
              class="run"
              title=${t("run-in-the-terminal")}
              aria-label="${t("run-in-the-terminal")}: ${command}"
              onClick=${() => run(command)}
            >
              <${Icon} name="play" />
            </button>
            <pre onClick=${() => getSelection().isCollapsed && run(command)}>${highlight(command, language)}</pre>
          </div>
        `,
      )}
      ${
        commands.length > 1 &&
        html`
          <button class="link all" onClick=${() => run(...commands)}>${t("run-all")}</button>
        `
      }
    </div>
  `;
}
