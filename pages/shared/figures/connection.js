// The tab's one socket to Python. Edits are numbered and kept until Python has applied them, so
// that no dropped connection, restart or reload loses one.

const NO_SESSION = 4404;
const PATIENCE = 8000; // ms without an answer, after which an open socket is taken for dead

class Connection {
  name = Math.random().toString(36).slice(2); // by which Python counts this tab's edits
  pending = [];
  count = 0;
  standing = new Map(); // what every new socket must be told, such as which figures are in view

  /** `listener` hears each `message`, whether we are `online`, and if the server has `lost` us. */
  use(base, token, listener) {
    this.listener = listener;
    if (token === this.token) return;
    Object.assign(this, { base, token });
    this.open();
  }

  open() {
    this.stopWaiting();
    clearTimeout(this.retry);
    if (this.socket) {
      this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
      this.socket.close();
    }
    const address = new URL(`knn/live/${this.token}?browser=${this.name}`, this.base);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = (this.socket = new WebSocket(address));
    let heard = false;
    socket.onopen = () => {
      socket.send(JSON.stringify([...this.standing.values(), ...this.pending]));
      this.expectAnswer();
    };
    socket.onmessage = ({ data }) => {
      this.stopWaiting();
      if (!heard) this.listener.online(true);
      heard = true;
      this.listener.message(JSON.parse(data));
    };
    socket.onclose = ({ code }) => {
      this.stopWaiting();
      if (code === NO_SESSION) this.listener.lost();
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

  acknowledge(number) {
    this.pending = this.pending.filter((edit) => edit.number > number);
  }

  edit(edit) {
    this.pending.push({ ...edit, number: ++this.count });
    if (this.send(this.pending.at(-1))) this.expectAnswer();
    else this.onunsent?.();
  }

  tell(fact) {
    this.standing.set(fact.op, fact);
    this.send(fact);
  }

  send(edit) {
    const open = this.socket?.readyState === WebSocket.OPEN;
    if (open) this.socket.send(JSON.stringify([edit]));
    return open;
  }
}

export const connection = new Connection();
