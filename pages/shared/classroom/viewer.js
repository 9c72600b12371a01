// The page that shows one scene: it asks Python for a viewer, and mounts what that sends.

import { announcements } from "../figures/announcer.js";
import { connection } from "../figures/connection.js";
import { tooltip, useGlossary } from "../figures/definitions.js";
import { status } from "../figures/downloads.js";
import { element } from "../figures/html.js";
import { attach, receive } from "../figures/live.js";
import { notice, say, showOnline, showReplies } from "../figures/notices.js";
import { Stage } from "../figures/stage.js";
import "../figures/undo.js";
import { listenForSteps } from "./clicker.js";
import { browserName, storeFor } from "./storage.js";

const RETRY = 1000; // ms
const { mode, home } = document.body.dataset;
const base = new URL(home, location.href);
const pages = new URL("../../", import.meta.url);
const store = storeFor(mode);

const stage = new Stage();
const regions = { bar: element("header"), panel: element("aside") };
const overlays = element("div", {}, status, notice, tooltip, announcements);
overlays.dataset.element = "tab";
document.body.append(regions.bar, element("main", {}, stage.root, regions.panel), overlays);

const mounted = new Map(); // by name: each element's role, its node and its view
const styles = new Map();
let [shown, drawing, beginning] = [{}, Promise.resolve(), false];

function loadStyle(file) {
  if (!styles.has(file)) {
    const link = element("link", { rel: "stylesheet", href: new URL(file, pages) });
    styles.set(file, new Promise((done) => Object.assign(link, { onload: done, onerror: done })));
    document.head.append(link);
  }
  return styles.get(file);
}

async function load({ module, css }) {
  const [code] = await Promise.all([import(new URL(module, pages)), css && loadStyle(css)]);
  return code.default;
}

function mount(entry, code, node) {
  if (!mounted.has(entry.name)) {
    const view = attach(entry.name, node, code, { base, Plotly: window.Plotly });
    mounted.set(entry.name, { node, view });
  }
  mounted.get(entry.name).view.update(entry);
}

/** Each edit names its scene, so that one that arrives late is not applied to the next scene. */
function namingScene(code, scene) {
  return (root, tools) =>
    code(root, { ...tools, send: (edit, merge) => tools.send({ ...edit, scene }, merge) });
}

async function drawSurroundings(entries) {
  for (const [region, entry] of Object.entries(entries))
    mount(entry, await load(entry), regions[region]);
}

async function drawStage({ scene, locked, entries, note }, before) {
  const codes = await Promise.all(entries.map(load));
  for (const { name } of before?.entries ?? []) {
    if (scene === before.scene && entries.some((entry) => entry.name === name)) continue;
    mounted.get(name)?.view.destroy();
    mounted.delete(name);
  }
  const nodes = entries.map(({ name }) => mounted.get(name)?.node ?? element("div"));
  stage.show(
    entries.map(({ role }, at) => ({ role, node: nodes[at] })),
    { locked, note },
  );
  entries.forEach((entry, at) => mount(entry, namingScene(codes[at], scene), nodes[at]));
}

function draw(parts) {
  const [now, before] = [{ ...parts }, shown];
  shown = now;
  if (now.stage.scene !== before.stage?.scene) say(); // any notice was about the last scene
  if (now.saved !== before.saved) store.write(now.saved);
  drawing = drawing
    .then(() => now.surroundings === before.surroundings || drawSurroundings(now.surroundings))
    .then(() => now.stage === before.stage || drawStage(now.stage, before.stage))
    .catch((error) => {
      say("This figure did not load. Reload the page to try again.");
      console.error(error);
    });
}

const listener = {
  lost: begin,
  online: (online) => showOnline(online, "Reconnecting…"),
  message: (message) =>
    receive(message, (parts) => {
      if (message.frames.tab) draw(parts);
      showReplies(message);
    }),
};

/** Ask for a viewer, at first and after the server has restarted. */
async function begin() {
  if (beginning) return;
  beginning = true;
  const path = location.pathname.slice(base.pathname.length);
  const asked = { mode, path, hash: location.hash, home: base.href, browser: browserName() };
  try {
    const response = await fetch(new URL("knn/view", base), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...asked, saved: shown.saved ?? store.read() }),
    });
    const { token, glossary, refusal } = await response.json();
    if (refusal) return stage.show([], { note: refusal });
    useGlossary(glossary);
    connection.use(base, token, listener);
  } catch {
    listener.online(false);
    setTimeout(begin, RETRY);
  } finally {
    beginning = false;
  }
}

addEventListener("hashchange", () => location.reload());
store.follow(({ answers }) => {
  if (answers && JSON.stringify(answers) !== JSON.stringify(shown.saved?.answers))
    connection.edit({ element: "viewer-bar", sent: ["other tab", answers] });
});
listenForSteps(regions.bar);
begin();
