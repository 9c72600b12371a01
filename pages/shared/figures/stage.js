// A stage: one figure, its controls and its result, arranged to fill the space with no scrolling.

import { element, write } from "./html.js";

const ROLES = ["words", "figure", "control"];

export class Stage {
  constructor() {
    const row = (role) => [role, element("div", { className: `knn-stage-${role}` })];
    this.rows = Object.fromEntries(ROLES.map(row));
    this.note = element("p", { className: "knn-stage-note", role: "status" });
    this.next = element("button", { type: "button", className: "knn-button knn-stage-next" });
    this.next.onclick = () => this.bringForward(this.front + 1);
    const { words, figure, control } = this.rows;
    const parts = [words, this.note, figure, this.next, control];
    this.root = element("div", { className: "knn-stage" }, ...parts);
  }

  /** A phone has room for only one figure. The others are behind it until a button is pressed. */
  bringForward(place) {
    const figures = [...this.rows.figure.children];
    this.front = place < figures.length ? place : 0;
    figures.forEach((node, at) => node.toggleAttribute("data-behind", at !== this.front));
    write(this.next, `Show the ${figures.length > 2 ? "next" : "other"} figure`);
  }

  /** `pieces` are `{role, node}`. On a `locked` stage, nothing can be dragged. */
  show(pieces, { locked = false, note = "" } = {}) {
    for (const [role, row] of Object.entries(this.rows)) {
      const nodes = pieces.filter((piece) => piece.role === role).map(({ node }) => node);
      // Putting a node back where it is would end a drag on it.
      const same = nodes.every((node, at) => row.children[at] === node);
      if (same && nodes.length === row.children.length) continue;
      row.replaceChildren(...nodes);
      if (role === "figure") this.bringForward(0);
    }
    this.root.classList.toggle("knn-stage-locked", locked);
    this.rows.control.inert = locked;
    write(this.note, note);
  }
}
