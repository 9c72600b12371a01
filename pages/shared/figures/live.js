// Holds each element's parts as Python last sent them, with the page or by the socket, and once a
// frame has its module draw those that changed.

import { connection } from "./connection.js";
import { element } from "./html.js";

const elements = new Map();
const hidden = new Set();
let [queue, frame] = [Promise.resolve(), null];

function named(name) {
  if (!elements.has(name))
    elements.set(name, { born: 0, early: [], texts: {}, parts: {}, changed: new Set() });
  return elements.get(name);
}

async function inflate(image) {
  const bytes = Uint8Array.from(atob(image.deflated), (letter) => letter.charCodeAt(0));
  // Read directly, and not to the end: each hop through a Response waits its turn behind a frame.
  const { readable, writable } = new DecompressionStream("deflate");
  writable.getWriter().write(bytes);
  const reader = readable.getReader();
  const codes = new Uint8Array(image.width * image.height * image.bytes);
  for (let filled = 0; filled < codes.length;) {
    const { value } = await reader.read();
    codes.set(value, filled);
    filled += value.length;
  }
  image.codes = new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[image.bytes](codes.buffer);
}

/** Unpack a frame, and return the function that takes it in. */
async function unpack(name, { parts, k, fault }) {
  const own = named(name);
  const news = Object.entries(parts).filter(([part, text]) => own.texts[part] !== text);
  Object.assign(own.texts, parts);
  const values = news.map(([part, text]) => [part, JSON.parse(text)]);
  const images = values.flatMap(([, value]) => value).filter((value) => value?.deflated);
  await Promise.all(images.map(inflate));
  return () => {
    for (const [part, value] of values) {
      own.parts[part] = value;
      own.changed.add(part);
    }
    Object.assign(own, { k, fault });
    redraw(own);
  };
}

/** Take in a message from the socket, all at once and in its turn. `then` follows at once. */
export function receive({ frames, ack }, then) {
  queue = queue.then(async () => {
    const current = Object.entries(frames).filter(([name, { born }]) => {
      const own = named(name);
      // An element's first frame comes with the page, which the socket can overtake.
      if (name !== "tab" && born > own.born) own.early.push(frames[name]);
      return name === "tab" || born === own.born;
    });
    const takes = await Promise.all(current.map((entry) => unpack(...entry)));
    for (const edit of connection.pending) if (edit.number <= ack) redraw(named(edit.element));
    connection.acknowledge(ack);
    takes.forEach((take) => take());
    then(named("tab").parts);
  });
  queue = queue.catch(console.error);
}

function receiveFirst(name, first) {
  queue = queue.then(async () => {
    const own = named(name);
    if (first.born === own.born) return redraw(own);
    const frames = [first, ...own.early.filter(({ born }) => born === first.born)];
    Object.assign(own, { born: first.born, early: own.early.filter((f) => f.born > first.born) });
    const takes = [];
    for (const each of frames) takes.push(await unpack(name, each));
    takes.forEach((take) => take());
  });
}

function redraw(own) {
  own.stale = true;
  frame ??= requestAnimationFrame(() => {
    frame = null;
    for (const [name, each] of elements) {
      if (!each.stale || !each.born || !each.draw) continue;
      // What is out of view waits, so that what is in view is sooner.
      if (!hidden.has(name)) each.draw();
      else each.timer ??= setTimeout(each.draw, 150);
    }
  });
}

const sight = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    const name = target.dataset.element;
    if (isIntersecting || !target.offsetHeight) hidden.delete(name);
    else hidden.add(name);
  }
  connection.tell({ element: "tab", op: "hidden", names: [...hidden] });
});

export function attach(name, root, mount, tools) {
  const own = named(name);
  const fault = element("p", { className: "knn-fault", role: "alert" });
  const body = element("div");
  body.style.visibility = "hidden"; // until it is drawn: its controls have nothing to act on yet
  root.dataset.element = name;
  root.append(fault, body);
  const view = mount(body, {
    ...tools,
    send: (edit, merge) => connection.edit({ element: name, ...edit }, merge),
    redraw: () => redraw(own),
  });
  let theme;

  function draw() {
    clearTimeout(own.timer);
    const changed = own.changed;
    Object.assign(own, { stale: false, timer: null, changed: new Set() });
    root.style.minHeight = body.style.visibility = "";
    fault.textContent = own.fault;
    body.hidden = Boolean(own.fault);
    if (own.fault) own.changed = changed;
    else view.draw(own.parts, changed, own.k);
  }

  own.draw = draw;
  if (root.getBoundingClientRect().top > innerHeight) hidden.add(name);
  sight.observe(root);
  return {
    update(data) {
      if (!data.frame) {
        body.style.visibility = "";
        return view.update(data);
      }
      const colour = getComputedStyle(root).getPropertyValue("--st-text-color");
      if (colour !== theme) own.changed = new Set(Object.keys(data.frame.parts));
      theme = colour;
      receiveFirst(name, data.frame);
    },
    destroy() {
      sight.unobserve(root);
      view.destroy?.();
      if (own.draw !== draw) return; // its successor is already here
      clearTimeout(own.timer);
      hidden.delete(name);
      own.draw = own.timer = null;
    },
  };
}
