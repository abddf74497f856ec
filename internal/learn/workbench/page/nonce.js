// The content security policy admits a <style> only with this page's nonce. CodeMirror has an option for
// that; xterm.js has none, so the styles that it creates are given the nonce here.
export const nonce = document.querySelector("script[nonce]").nonce;

const create = document.createElement.bind(document);
document.createElement = (tag, options) => {
  const element = create(tag, options);
  if (tag === "style") element.nonce = nonce;
  return element;
};
