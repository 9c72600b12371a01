// Beside the plot: the result in a sentence, the vote, and the neighbours with their arithmetic.

import { announce } from "../shared/figures/announcer.js";
import { element, swatch, write } from "../shared/figures/html.js";

const [FIRST_ROWS, FIRST_SHARED] = [9, 3];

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
    this.hints = element("p", { className: "knn-hints" });
    this.votes = element("div", { className: "knn-bars" });
    this.average = element("p", { className: "knn-working" });
    this.list = element("ol", {
      className: "knn-neighbours",
      tabIndex: 0,
      ariaLabel: "Neighbours, nearest first",
    });
    this.more = element("button", { type: "button", className: "knn-range" });
    this.more.onclick = () => {
      this.all = true;
      this.drawNeighbours();
      this.list.focus();
    };
    this.shared = element("p", { className: "knn-muted" });
    this.guide = element("div", { className: "knn-key" });
    const about = (this.about = element("details", { className: "knn-about", open: true }));
    about.append(element("summary", {}, "About this picture"), this.guide);
    // Python computes the scores only while they are open, so it holds that state.
    const onclick = (event) => {
      event.preventDefault();
      app.send({ op: "curve", open: !app.isCurveOpen() });
    };
    this.scores = element("details", {}, element("summary", { onclick }));
    this.neighbours = element("details", { className: "knn-listing" });
    this.neighbours.append(
      element("summary", {}, "Neighbours and their distances"),
      this.list,
      this.shared,
      this.more,
    );
    this.neighbours.ontoggle = () => {
      this.all = false;
      this.drawNeighbours();
    };
    // The panel has no room for the guide and the other sections together.
    for (const section of [this.scores, this.neighbours])
      section.addEventListener("toggle", () => {
        if (section.open) about.open = false;
      });
    const query = element(
      "div",
      { className: "knn-query" },
      span("knn-token", "?"),
      span("knn-muted", "Query (x, y)"),
      ...this.inputs,
    );
    this.vote = element("div", { className: "knn-vote" }, this.votes, this.average);
    this.answer = element("div", { className: "knn-answer" }, this.sentence, this.vote);
    this.comparison = element("p", { className: "knn-comparison" });
    this.answer.append(this.comparison);
    root.append(query, this.answer, this.hints, about, this.scores, this.neighbours);
  }

  /** A stage has little room, so there the guide starts closed, unless a question needs it. */
  drawAbout(concealed) {
    this.about.open = concealed || !document.body.dataset.mode;
  }

  drawQuery(query) {
    const { state, drawing } = this.app;
    this.inputs.forEach((input, axis) => {
      input.disabled = state.concealed;
      input.hidden = axis === 1 && drawing.kind === "line";
      if (query[axis] !== this.query?.[axis]) input.value = query[axis];
    });
    this.query = query;
  }

  // Rows are rewritten in place, and a long list is shown only on request, since this runs in
  // every frame.
  drawNeighbours() {
    const { answer, drawing } = this.app;
    const { voters = 0, shared } = (this.neighbours.open && this.verdict) || {};
    const neighbours = (answer?.neighbours ?? []).slice(0, voters);
    const from = shared?.from ?? Infinity; // the first of the rows that share the last places
    const few = Math.min(FIRST_ROWS, from + FIRST_SHARED);
    const count = Math.min(neighbours.length, this.all ? Infinity : few);
    fill(this.list, neighbours.slice(0, count), neighbourRow, (row, neighbour, at) => {
      const [rank, who, weight, working] = row.children;
      write(rank, at < from ? at + 1 : `${from + 1}=`);
      swatch(this.app.look(neighbour.target), who.children[0]);
      write(who.children[1], `${drawing.short_labels[neighbour.target] ?? neighbour.name} `);
      write(who.children[2], neighbour.place);
      const factors = [at >= from && shared.share, neighbour.weight].filter(Boolean);
      write(weight, factors.length ? `weight ${factors.join(" × ")}` : "");
      write(working.firstChild, `${neighbour.working} = `);
      write(working.lastChild, neighbour.distance);
    });
    const rest = voters - count;
    const sharing = `${(voters - from).toLocaleString("en-GB")} points have the same distance`;
    write(this.shared, shared && rest ? `${sharing}. Each has weight ${shared.share}.` : "");
    this.more.hidden = !(rest > 0 && count);
    this.more.disabled = count === neighbours.length;
    write(
      this.more,
      this.more.disabled
        ? `The figure menu saves all ${voters}.`
        : `Show ${neighbours.length < voters ? "the first" : "all"} ${neighbours.length}`,
    );
  }

  drawVerdict(verdict) {
    const { answer, drawing } = this.app;
    const said = verdict?.sentence ?? answer?.prompt ?? "";
    // The first prediction is not announced.
    const before = this.sentence.textContent;
    if (said !== before && before) announce(this.sentence);
    write(this.sentence, said);
    this.sentence.classList.toggle("knn-tie", Boolean(verdict?.tie));
    this.sentence.style.borderColor = verdict ? this.app.look(verdict.prediction)[0] : "";

    fill(this.votes, verdict?.bars ?? [], voteRow, (row, [target, share, whole, total]) => {
      const [who, bar, count] = row.children;
      swatch(this.app.look(target), who.firstChild);
      write(who.lastChild, drawing.short_labels[target]);
      const [colour] = this.app.look(target);
      bar.firstChild.style.cssText = `width:${whole * 100}%;background:${colour}`;
      bar.lastChild.style.cssText = `width:${(share - whole) * 100}%;--colour:${colour}`;
      write(count, total);
      count.classList.toggle("knn-winner", target === verdict.prediction);
    });
    write(this.average, verdict?.working ?? "");
    write(this.scores.firstChild, `${drawing.labels.length ? "Accuracy" : "R²"} for each k`);
    this.neighbours.hidden = this.scores.hidden = !verdict;
    this.verdict = verdict;
    this.drawNeighbours();
  }
}

const voteRow = () =>
  element(
    "div",
    {},
    span("knn-who", span("knn-swatch"), span()),
    span("knn-bar", span(), span("knn-shared")),
    span(),
  );

const neighbourRow = () =>
  element(
    "li",
    {},
    span("knn-muted"),
    span("knn-who", span("knn-swatch"), span(), span("knn-muted")),
    span("knn-vote-weight"),
    span("knn-working", span(), element("strong")),
  );

function fill(parent, items, make, update) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  items.forEach((item, at) => update(parent.children[at] ?? parent.appendChild(make()), item, at));
}
