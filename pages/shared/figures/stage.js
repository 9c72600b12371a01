// A stage: one figure, its controls and its result, arranged to fill the space with no scrolling.

import { element, write } from "./html.js";

const ROLES = ["words", "figure", "control"];

export class Stage {
  constructor() {
    const row = (role) => [role, element("div", { className: `knn-stage-${role}` })];
    this.rows = Object.fromEntries(ROLES.map(row));
    this.note = element("p", { className: "knn-stage-note", role: "status" });
    const { words, figure, control } = this.rows;
    this.root = element("div", { className: "knn-stage" }, words, this.note, figure, control);
  }

  /** `pieces` are `{role, node}`. On a `locked` stage, nothing can be dragged. */
  show(pieces, { locked = false, note = "" } = {}) {
    for (const [role, row] of Object.entries(this.rows)) {
      const nodes = pieces.filter((piece) => piece.role === role).map(({ node }) => node);
      // Putting a node back where it is would end a drag on it.
      const same = nodes.every((node, at) => row.children[at] === node);
      if (!same || nodes.length !== row.children.length) row.replaceChildren(...nodes);
    }
    this.root.classList.toggle("knn-stage-locked", locked);
    this.rows.control.inert = locked;
    write(this.note, note);
  }
}
