// Beside the plot: the result in a sentence, the vote, and the neighbours with their arithmetic.

import { element } from "./ink.js";

const span = (className, words) => element("span", { className }, words);

export class Panel {
  constructor(root, app) {
    this.app = app;
    this.inputs = ["x", "y"].map((axis) => element("input", { type: "number", step: "any", ariaLabel: `Query ${axis}` }));
    for (const input of this.inputs) {
      input.onchange = () => {
        const to = this.inputs.map((each) => each.valueAsNumber);
        if (to.every(Number.isFinite)) app.edit({ op: "query", to });
      };
    }
    this.sentence = element("p", { className: "knn-sentence" });
    this.spoken = element("p", { className: "knn-unseen", role: "status" });
    this.hints = element("p", { className: "knn-hints" });
    this.bars = element("div", { className: "knn-bars" });
    this.list = element("ol", { className: "knn-neighbours", tabIndex: 0, ariaLabel: "Neighbours, nearest first" });
    this.more = element("p", { className: "knn-muted" });
    this.scores = element("details", {}, element("summary"));
    this.neighbours = element("details", { open: true, className: "knn-listing" });
    this.neighbours.append(element("summary", {}, "Neighbours and their distances"), this.list, this.more);
    const query = element("div", { className: "knn-query" }, span("knn-token", "?"), span("knn-muted", "Query at"), ...this.inputs);
    root.append(query, this.sentence, this.spoken, this.bars, this.hints, this.scores, this.neighbours);
  }

  drawQuery(query) {
    this.inputs.forEach((input, axis) => {
      if (query[axis] !== this.query?.[axis]) input.value = query[axis];
    });
    this.query = query;
  }

  drawNeighbours() {
    const { ink, answer } = this.app;
    const rows = (answer?.neighbours ?? []).map(({ target, name, place, distance, weight, working }, at) =>
      element(
        "li",
        {},
        span("knn-muted", at + 1),
        element("span", { className: "knn-who" }, ink.swatch(target), name, " ", span("knn-muted", place)),
        span("knn-muted", weight && `weight ${weight}`),
        element("span", { className: "knn-working" }, `${working} = `, element("strong", {}, distance)),
      ),
    );
    this.list.replaceChildren(...rows);
    this.scores.firstChild.textContent = `${ink.isClasses ? "Accuracy" : "R²"} against k`;
  }

  drawVerdict(k, verdict) {
    const { ink, answer, drawing } = this.app;
    const words = verdict?.sentence ?? answer?.prompt ?? "";
    this.sentence.textContent = words;
    this.sentence.classList.toggle("knn-tie", Boolean(verdict?.tie));
    this.sentence.style.borderColor = verdict ? ink.of(verdict.prediction)[0] : ink.palette.neutral;
    // A screen reader hears where a drag ends, not every step on the way.
    clearTimeout(this.speaking);
    this.speaking = setTimeout(() => this.spoken.textContent !== words && (this.spoken.textContent = words), 400);

    const bars = (verdict?.bars ?? []).flatMap(([target, share, total]) => {
      const bar = element("span", { style: `width:${share * 100}%;background:${ink.of(target)[0]}` });
      return [
        element("span", { className: "knn-who" }, ink.swatch(target), drawing.labels[target]),
        element("span", { className: "knn-bar" }, bar),
        element(target === verdict.prediction ? "strong" : "span", {}, total),
      ];
    });
    this.bars.replaceChildren(...bars, ...(verdict?.working ? [span("knn-working", verdict.working)] : []));

    const rows = [...this.list.children];
    rows.forEach((row, at) => row.hidden !== at >= k && (row.hidden = at >= k));
    this.more.textContent = verdict && k > rows.length ? `And ${k - rows.length} more, in the download.` : "";
    this.neighbours.hidden = this.scores.hidden = !verdict;
  }
}
