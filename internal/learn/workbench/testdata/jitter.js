// Holds back answers, socket messages and frames at random, as a busy machine does. Each socket keeps its order.
(() => {
  const lag = () => new Promise((resolve) => setTimeout(resolve, Math.random() < 0.3 ? Math.random() * 600 : 0));

  const { fetch, requestAnimationFrame } = window;
  window.fetch = async (...request) => {
    await lag();
    const response = await fetch(...request);
    await lag();
    return response;
  };
  window.requestAnimationFrame = (draw) => requestAnimationFrame((time) => lag().then(() => draw(time)));

  window.WebSocket = class extends WebSocket {
    #turn = Promise.resolve();
    onmessage = null;
    constructor(url) {
      super(url);
      this.addEventListener("message", (event) => {
        this.#turn = Promise.all([this.#turn, lag()]).then(() => this.onmessage?.(event));
      });
    }
  };
})();
