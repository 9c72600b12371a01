// Beside the plot: the result in a sentence, the vote, and the neighbours with their arithmetic.

import { element, swatch, write } from "../shared/figures/html.js";

const FIRST_ROWS = 9;

const span = (className = "", ...children) => element("span", { className }, ...children);

export class Panel {
  constructor(root, app) {
    this.app = app;
    this.inputs = ["x", "y"].map((axis) =>
      element("input", { type: "number", step: "any", ariaLabel: `Query ${axis}` }),
    );
    for (const input of this.inputs) {
      input.onchange = () => {
        const to = this.inputs.map((each) => each.valueAsNumber);
        if (to.every(Number.isFinite)) app.edit({ op: "query", to });
      };
    }
    this.sentence = element("p", { className: "knn-sentence" });
    this.spoken = element("p", { className: "knn-unseen", role: "status" });
    this.hints = element("p", { className: "knn-hints" });
    this.votes = element("div", { className: "knn-bars" });
    this.average = element("p", { className: "knn-working" });
    this.list = element("ol", {
      className: "knn-neighbours",
      tabIndex: 0,
      ariaLabel: "Neighbours, nearest first",
    });
    this.room = FIRST_ROWS;
    this.more = element("button", { type: "button", className: "knn-range" });
    this.more.onclick = () => {
      this.room = Infinity;
      this.drawNeighbours();
      this.list.focus();
    };
    this.scores = element("details", {}, element("summary"));
    this.neighbours = element("details", { open: true, className: "knn-listing" });
    this.neighbours.append(
      element("summary", {}, "Neighbours and their distances"),
      this.list,
      this.more,
    );
    this.neighbours.ontoggle = () => {
      this.room = FIRST_ROWS;
      if (this.k) this.drawNeighbours();
    };
    const query = element(
      "div",
      { className: "knn-query" },
      span("knn-token", "?"),
      span("knn-muted", "Query at"),
      ...this.inputs,
    );
    root.append(
      query,
      this.sentence,
      this.spoken,
      element("div", { className: "knn-vote" }, this.votes, this.average),
      this.hints,
      this.scores,
      this.neighbours,
    );
  }

  drawQuery(query) {
    this.inputs.forEach((input, axis) => {
      if (query[axis] !== this.query?.[axis]) input.value = query[axis];
    });
    this.query = query;
  }

  // Rows are rewritten in place, and a long list waits to be asked for: this runs every frame.
  drawNeighbours() {
    const { answer } = this.app;
    const neighbours = this.neighbours.open ? (answer.neighbours ?? []).slice(0, this.k) : [];
    const count = Math.min(neighbours.length, this.room);
    fill(this.list, neighbours.slice(0, count), neighbourRow, (row, neighbour, at) => {
      const [rank, who, weight, working] = row.children;
      write(rank, at + 1);
      swatch(this.app.look(neighbour.target), who.children[0]);
      write(who.children[1], `${neighbour.name} `);
      write(who.children[2], neighbour.place);
      write(weight, neighbour.weight && `weight ${neighbour.weight}`);
      write(working.firstChild, `${neighbour.working} = `);
      write(working.lastChild, neighbour.distance);
    });
    const rest = this.k - count;
    this.more.hidden = !(rest > 0 && count);
    this.more.disabled = count === neighbours.length;
    write(
      this.more,
      this.more.disabled ? `And ${rest} more, in the download.` : `Show all ${this.k}`,
    );
  }

  drawVerdict(k, verdict) {
    const { answer, drawing } = this.app;
    const words = verdict?.sentence ?? answer.prompt;
    write(this.sentence, words);
    this.sentence.classList.toggle("knn-tie", Boolean(verdict?.tie));
    this.sentence.style.borderColor = verdict ? this.app.look(verdict.prediction)[0] : "";
    // A screen reader hears where a drag ends, not every step on the way.
    clearTimeout(this.speaking);
    this.speaking = setTimeout(write, 400, this.spoken, words);

    fill(this.votes, verdict?.bars ?? [], voteRow, (row, [target, share, total]) => {
      const [who, bar, count] = row.children;
      swatch(this.app.look(target), who.firstChild);
      write(who.lastChild, drawing.labels[target]);
      bar.firstChild.style.cssText = `width:${share * 100}%;background:${this.app.look(target)[0]}`;
      write(count, total);
      count.classList.toggle("knn-winner", target === verdict.prediction);
    });
    write(this.average, verdict?.working ?? "");
    write(this.scores.firstChild, `${drawing.labels.length ? "Accuracy" : "R²"} against k`);
    this.neighbours.hidden = this.scores.hidden = !verdict;
    this.k = k;
    this.drawNeighbours();
  }
}

const voteRow = () =>
  element("div", {}, span("knn-who", span("knn-swatch"), span()), span("knn-bar", span()), span());

const neighbourRow = () =>
  element(
    "li",
    {},
    span("knn-muted"),
    span("knn-who", span("knn-swatch"), span(), span("knn-muted")),
    span("knn-muted"),
    span("knn-working", span(), element("strong")),
  );

function fill(parent, items, make, dress) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  items.forEach((item, at) => dress(parent.children[at] ?? parent.appendChild(make()), item, at));
}
