// The tab's one socket to Python. Edits are numbered and kept until Python has applied them, so
// that no dropped connection, restart or reload loses one. While something is held, one message
// is in flight at a time, so a busy server is sent no more than it can answer.

const NO_SESSION = 4404;
const PATIENCE = 8000; // ms without an answer or a heartbeat, after which a socket is dead

class Connection {
  name = Math.random().toString(36).slice(2); // by which Python counts this tab's edits
  pending = [];
  count = 0;
  sent = 0; // the number of the last edit sent
  applied = 0; // and of the last that Python has applied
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
      this.sent = this.count;
      this.expectAnswer();
    };
    socket.onmessage = ({ data }) => {
      this.stopWaiting();
      if (!heard) this.listener.online(true);
      heard = true;
      const message = JSON.parse(data);
      this.applied = message.ack;
      if (this.isAwaitingAnswer()) this.expectAnswer();
      else this.sendWaiting();
      this.listener.message(message);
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

  isAwaitingAnswer() {
    return this.pending.some(({ number }) => this.applied < number && number <= this.sent);
  }

  /**
   * If a held edit of the same element and `op` is still waiting to be sent, `merge(waiting, edit)`
   * gives one edit that does the work of both. With no `merge`, both are sent.
   */
  edit(edit, merge) {
    const last = this.pending.at(-1);
    const waiting = last?.number > this.sent && last.held;
    if (merge && waiting && edit.held && last.element === edit.element && last.op === edit.op)
      edit = merge(this.pending.pop(), edit);
    this.pending.push({ ...edit, number: ++this.count });
    if (!this.isOpen()) this.onunsent?.();
    else if (!edit.held || !this.isAwaitingAnswer()) this.sendWaiting();
  }

  sendWaiting() {
    const edits = this.pending.filter(({ number }) => number > this.sent);
    if (!edits.length) return;
    this.send(...edits);
    this.sent = this.count;
    this.expectAnswer();
  }

  tell(fact) {
    this.standing.set(fact.op, fact);
    this.send(fact);
  }

  isOpen() {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  send(...edits) {
    if (this.isOpen()) this.socket.send(JSON.stringify(edits));
  }
}

export const connection = new Connection();

/** The `merge` for edits that set a value, whatever it was before. */
export const keepLater = (_, later) => later;
