// The socket to Python. Edits are numbered and kept until Python has applied them, and the last
// state it sent is kept too, so that neither a dropped connection nor a restart loses a point.

const STORE = "knn-playground";
const NO_SESSION = 4404;
const PATIENCE = 8000; // ms without an answer, after which a socket that looks open is taken for dead
const browser = Math.random().toString(36).slice(2);

// These outlive the page's mount, since a visitor may leave with edits still on their way.
let count = 0;
let pending = [];
let kept = recall();

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(STORE)) ?? {};
  } catch {
    return {}; // storage is switched off
  }
}

function remember() {
  try {
    // A browser writes its session storage to disk, where an upload's rows must not go.
    if (kept.record && !kept.record.drawing.private)
      sessionStorage.setItem(STORE, JSON.stringify(kept));
  } catch {
    // Then the points still survive everything but a reload.
  }
}
addEventListener("pagehide", remember);

async function inflate(buffer) {
  const bytes = new Uint8Array(buffer);
  const end = bytes.indexOf(10);
  const map = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  // Read directly, and not to the end: each hop through a Response waits its turn behind a frame.
  const { readable, writable } = new DecompressionStream("deflate");
  writable.getWriter().write(bytes.subarray(end + 1));
  const [reader, pixels] = [
    readable.getReader(),
    new Uint8Array(map.width * map.height * map.bytes),
  ];
  for (let filled = 0; filled < pixels.length;) {
    const { value } = await reader.read();
    pixels.set(value, filled);
    filled += value.length;
  }
  map.pixels = new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[map.bytes](pixels.buffer);
  return map;
}

export class Connection {
  constructor(base, listener) {
    this.base = base;
    this.listener = listener;
    this.standing = new Map(); // what every new socket must be told: the plot's size, k's range
  }

  get pending() {
    return pending;
  }

  use(token) {
    if (token === this.token) return;
    this.token = token;
    if (kept.record && kept.token !== token) {
      const edits = pending.filter((edit) => edit.op !== "restore");
      pending = [{ op: "restore", record: kept.record }, ...edits].map((edit) => ({
        ...edit,
        number: ++count,
      }));
    }
    this.open();
  }

  open() {
    this.close();
    const address = new URL(`knn/live/${this.token}?browser=${browser}`, this.base);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = (this.socket = new WebSocket(address));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.fresh = true;
      socket.send(JSON.stringify([...this.standing.values(), ...pending]));
      this.expectAnswer();
    };
    socket.onmessage = ({ data }) => {
      this.stopWaiting();
      if (typeof data === "string") this.receive(JSON.parse(data));
      else inflate(data).then((map) => socket === this.socket && this.listener.map(map));
    };
    socket.onclose = ({ code }) => {
      // Streamlit reconnects to a new server by itself, but does not run the page until asked.
      if (code === NO_SESSION) this.listener.rerun();
      this.listener.online(false);
      this.retry = setTimeout(() => this.open(), 500);
    };
  }

  expectAnswer() {
    this.silence ??= setTimeout(() => this.open(), PATIENCE);
  }

  stopWaiting() {
    clearTimeout(this.silence);
    this.silence = null;
  }

  close() {
    this.stopWaiting();
    clearTimeout(this.retry);
    remember();
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }

  receive(message) {
    const { state } = message;
    if (this.fresh) this.listener.online(true);
    this.fresh = false;
    if (state) {
      message.applied = pending.filter((edit) => edit.number <= state.ack);
      pending = pending.filter((edit) => edit.number > state.ack);
      const drawing = state.drawing ?? kept.record.drawing;
      kept = { token: this.token, record: { drawing, settings: state.settings } };
      clearTimeout(this.saving);
      this.saving = setTimeout(remember, 500);
    }
    this.listener.message(message);
  }

  edit(edit) {
    pending.push({ ...edit, number: ++count });
    this.send(pending.at(-1));
    this.expectAnswer();
  }

  tell(fact) {
    this.standing.set(fact.op, fact);
    this.send(fact);
  }

  send(edit) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify([edit]));
  }
}
