// Words and tables from Python, patched into the page in place. Every string becomes a text node.

import { announce } from "./announcer.js";
import { onSlide } from "./gesture.js";
import { SYMBOLS } from "./symbols.js";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Change an element's words, if they differ, and keep its text node: far less layout that way. */
export function write(holder, words) {
  const node = holder.firstChild ?? holder.appendChild(new Text());
  if (node.data !== `${words}`) node.data = words;
}

export function swatch([colour, symbol], made = element("span", { className: "knn-swatch" })) {
  if (made.dataset.look === colour + symbol) return made;
  made.dataset.look = colour + symbol;
  made.innerHTML = `<svg viewBox="-1.5 -1.5 3 3" aria-hidden="true"><path/></svg>`;
  const path = made.querySelector("path");
  path.setAttribute("d", SYMBOLS[symbol]);
  path.setAttribute("fill", colour === "text" ? "currentColor" : colour);
  return made;
}

export function icon(path, label, onclick) {
  const properties = { type: "button", className: "knn-icon", title: label, ariaLabel: label };
  const made = element("button", { ...properties, onclick });
  made.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${path}"/></svg>`;
  return made;
}

export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export function patch(parent, nodes) {
  while (parent.childNodes.length > nodes.length) parent.lastChild.remove();
  nodes.forEach((node, at) => {
    // An element with another `data-key` is replaced, so that it keeps nothing that was typed.
    const kind = node.tag
      ? `${node.tag} ${node.with["data-key"]}`
      : node.swatch
        ? "swatch"
        : "text";
    let child = parent.childNodes[at];
    const isNew = child?.kind !== kind;
    if (isNew) {
      const made = node.tag ? element(node.tag) : node.swatch ? swatch(node.swatch) : new Text();
      if (child) child.replaceWith(made);
      else parent.append(made);
      child = Object.assign(made, { kind, had: {} });
    }
    if (node.swatch) return swatch(node.swatch, child);
    if (!node.tag) return child.data === node || (child.data = node);
    patch(child, node.holds);
    for (const name of Object.keys({ ...child.had, ...node.with })) {
      const value = node.with[name];
      const own = name === "value" || name === "checked";
      // A field keeps the user's value while it is dragged, or typed in.
      if (own && child.matches(".knn-held, textarea:focus")) continue;
      if (value === child.had[name] && !(own && !child.matches(":focus"))) continue;
      if (own) child[name] = value ?? "";
      else if (value === undefined || value === null) child.removeAttribute(name);
      else child.setAttribute(name, value);
    }
    child.had = node.with;
    if (isNew && child.autofocus) child.focus();
  });
}

const isConfirmed = ({ dataset }) => !dataset.confirm || confirm(dataset.confirm);
const isTyping = ({ target }) => target.matches?.("textarea, select, input:not([type=range])");

export default function mount(root, { send }) {
  const sent = (target) => JSON.parse(target.dataset.sends);
  root.onclick = ({ target }) => {
    const button = target.closest("button[data-sends]");
    if (!button || !isConfirmed(button)) return;
    // A tap on a phone leaves the focus in a field, whose change would then never be sent.
    root.querySelector(":is(input, textarea):focus")?.blur();
    send({ sent: sent(button) });
  };
  const tell = (field, held = false) => {
    const value = field.type === "checkbox" ? field.checked : field.value;
    send({ sent: [sent(field), value], held, gesture: field.typing });
  };
  // A text area is sent as it is typed, since other fields depend on it. It is one step of Undo.
  root.addEventListener("input", ({ target }) => {
    if (!target.matches("textarea[data-sends]")) return;
    target.typing ??= `typing ${performance.now()}`;
    tell(target);
  });
  root.addEventListener("focusout", ({ target }) => delete target.typing);
  async function tellFile(field) {
    const [file] = field.files;
    if (file && isConfirmed(field))
      send({ sent: [sent(field), await file.slice(0, field.dataset.most).text()] });
    field.value = "";
  }
  root.addEventListener("change", ({ target }) => {
    if (target.type === "file") tellFile(target);
    else if (target.dataset.sends && target.type !== "range") tell(target);
  });
  root.onsubmit = (event) => {
    event.preventDefault();
    send({ sent: [sent(event.target), Object.fromEntries(new FormData(event.target))] });
  };
  onSlide(root, tell);

  function shortcut(event) {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
    const buttons = [...root.querySelectorAll("[aria-keyshortcuts]")];
    buttons.find((button) => button.getAttribute("aria-keyshortcuts") === event.key)?.click();
  }
  addEventListener("keydown", shortcut);

  // While a slider is held, words that wrap and unwrap must not shake what lies below them.
  const growth = new ResizeObserver(() => {
    if (document.querySelector(".knn-held")) root.style.minHeight = `${root.offsetHeight}px`;
  });
  growth.observe(root);
  let drawn = false;
  return {
    draw({ content, style, announced }, changed) {
      root.className = `knn-${style}`;
      root.role = { lead: "heading", warning: "alert" }[style] ?? null;
      root.ariaLevel = style === "lead" ? 2 : null;
      if (!document.querySelector(".knn-held")) root.style.minHeight = "";
      root.parentElement.classList.toggle("knn-empty", !content.length);
      const before = root.textContent;
      patch(root, content);
      if (announced && drawn && root.textContent !== before) announce(root);
      drawn = true;
      if (style === "lead" && changed.size)
        root.dataset.drawn = Number(root.dataset.drawn ?? 0) + 1;
    },
    destroy() {
      growth.disconnect();
      removeEventListener("keydown", shortcut);
    },
  };
}
