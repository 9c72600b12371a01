// A slider. Its thumb shows the user's latest value until Python has applied that.

import { connection, keepLater } from "./connection.js";
import { onSlide } from "./gesture.js";
import { element, write } from "./html.js";

export class Slider {
  /** `send` is given an edit for each new value, and one when the thumb is let go. */
  constructor(root, send) {
    const input = (this.input = element("input", { type: "range" }));
    this.value = element("strong", { className: "knn-value" });
    this.rail = element("div", { className: "knn-rail" }, input);
    root.classList.add("knn-slider");
    root.append(this.value, this.rail);
    onSlide(this.rail, (_, held) => send({ value: input.valueAsNumber, held }));
  }

  draw({ label, ...range }, value, text) {
    const { input } = this;
    for (const [name, end] of Object.entries(range))
      if (input[name] !== `${end}`) input[name] = end;
    input.value = value;
    input.ariaLabel = label;
    input.ariaValueText = text;
    this.rail.style.setProperty("--filled", (value - range.min) / (range.max - range.min || 1));
    write(this.value, text ?? `${label} = ${value.toLocaleString("en-GB")}`);
  }
}

export default function mount(root, { send, redraw }) {
  const row = element("div");
  const note = element("p", { className: "knn-note" });
  root.append(row, note);
  const slider = new Slider(row, (edit) => {
    send(edit, keepLater);
    redraw();
  });
  return {
    draw(parts) {
      const name = root.parentElement.dataset.element;
      const value = connection.pending.findLast((edit) => edit.element === name)?.value;
      slider.draw(parts.range, value ?? parts.value, parts.text);
      slider.value.style.minWidth = parts.room ? `min(${parts.room * 0.9}ch, 100%)` : "";
      // A slider that goes both ways changes nothing at zero.
      row.classList.toggle("knn-neutral", parts.range.min < 0 && parts.value === 0);
      write(note, parts.note);
    },
  };
}
