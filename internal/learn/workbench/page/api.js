// Every address is relative: the page's own path holds the token.
import { t } from "./words.js";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function call(method, path, body) {
  let response;
  try {
    response = await fetch(`api/${path}`, { method, body: body && JSON.stringify(body) });
  } catch {
    throw new Refusal(0, t("not-answering"));
  }
  if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
  return response.json();
}

// connect keeps a WebSocket open, trying again whenever it drops.
export function connect(path, { open, message, drop }) {
  let socket, timer;
  const dial = () => {
    socket = new WebSocket(new URL(`api/${path}`, location.href.replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    socket.onopen = open;
    socket.onmessage = (event) => message(event.data);
    socket.onclose = () => {
      drop?.();
      timer = setTimeout(dial, 1500);
    };
  };
  dial();
  return {
    send: (data) => socket.readyState === WebSocket.OPEN && socket.send(data),
    close() {
      clearTimeout(timer);
      socket.onclose = socket.onmessage = null;
      socket.close();
    },
  };
}
