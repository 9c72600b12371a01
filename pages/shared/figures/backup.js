// What the tab keeps in its session storage: its workspace's token, Python's record of the state,
// and the edits that Python has yet to apply.

import { connection } from "./connection.js";

const STORE = "knn-playground";
const SAVE_AFTER = 500; // ms
const LONGEST_RELOAD = 60_000; // ms, for one that first ends on the browser's error page

/** Whether this page followed the last with no time for the computer to change hands. */
function followsAtOnce(left) {
  const began = Date.now() - performance.now();
  const { type } = performance.getEntriesByType("navigation")[0];
  // A browser unloads the old page only after the new one has begun to load.
  return left >= began || (type === "reload" && began - left < LONGEST_RELOAD);
}

class Backup {
  kept = {};

  constructor() {
    try {
      const { left, edits, token, record } = JSON.parse(sessionStorage.getItem(STORE)) ?? {};
      // A duplicated tab gets a copy of the storage of one that is still open, but not its upload.
      if (left) this.kept = { token, record, reopened: !followsAtOnce(left) };
      else this.kept = { record: record && { ...record, file: false } };
      Object.assign(connection, edits);
    } catch {
      // Storage is switched off.
    }
    connection.onunsent = () => this.saveSoon();
    addEventListener("pagehide", () => this.save(Date.now()));
    addEventListener("pageshow", () => this.save());
    this.save();
  }

  /** Take up a workspace. Edits to points that could not be handed back to it are dropped. */
  join(token) {
    const { record } = this.kept;
    if (token !== this.kept.token && record && !record.drawing)
      connection.pending = connection.pending.filter((edit) => !edit.canvas);
    this.kept = { token, record };
  }

  keep(record) {
    this.kept = { token: connection.token, record: { ...record } };
    this.saveSoon();
  }

  saveSoon() {
    this.timer ??= setTimeout(() => this.save(), SAVE_AFTER);
  }

  // A browser writes its session storage to disk, where nothing of an upload must go.
  save(left) {
    clearTimeout(this.timer);
    this.timer = null;
    const { token, record, reopened } = this.kept;
    const secret = Object.keys(record ?? {}).filter((part) => record[part]?.private);
    const stored = record && { ...record, ...Object.fromEntries(secret.map((p) => [p, null])) };
    const isOwn = (edit) => (edit.canvas ? !secret.length || edit.op === "add" : !record?.file);
    const { name, count, pending } = connection;
    const edits = { name, count, pending: pending.filter(isOwn) };
    try {
      const all = { token: reopened ? null : token, record: stored, edits, left };
      sessionStorage.setItem(STORE, JSON.stringify(all));
    } catch {
      // Then everything still survives anything but a reload.
    }
  }
}

export const backup = new Backup();
