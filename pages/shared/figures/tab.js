// The tab itself: it finds its workspace again after a reload, hands its backup to a restarted
// server, opens links, and shows Python's replies.

import { announcements } from "./announcer.js";
import { backup } from "./backup.js";
import { connection } from "./connection.js";
import { tooltip, useGlossary } from "./definitions.js";
import { download, showProgress, status } from "./downloads.js";
import { element } from "./html.js";
import { receive } from "./live.js";

const LINK = "#scene=";
const [FIRST_RETRY, LONGEST_RETRY] = [1000, 8000]; // ms
const notice = element("div", { className: "knn-notice", role: "alert" });
let [trigger, request, retry, offline, wasOffline] = [];

export function say(...contents) {
  const properties = { type: "button", ariaLabel: "Dismiss", onclick: () => say() };
  const close = contents.length ? [element("button", properties, "×")] : [];
  notice.replaceChildren(...contents, ...close);
  offline = false;
}
addEventListener("keydown", ({ key }) => offline || key !== "Escape" || say());
addEventListener("pointerdown", ({ target }) => offline || notice.contains(target) || say());

addEventListener("keydown", (event) => {
  const fields = "textarea, input:not([type=range], [type=checkbox]), [data-testid=stDataFrame]";
  const op = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
  if (!op || !(event.ctrlKey || event.metaKey) || event.target.closest?.(fields)) return;
  event.preventDefault();
  connection.edit({ element: "tab", op });
});

function showLink(link) {
  const value = new URL(location.pathname + LINK + link, location.href).href;
  const field = element("input", { value, readOnly: true, ariaLabel: "Link to this picture" });
  const words = element("span", {}, "Copy this link:");
  say(words, field);
  field.select();
  navigator.clipboard?.writeText(value).then(
    () => (words.textContent = "Link copied:"),
    () => {}, // not allowed: the link is selected, ready to copy
  );
}

function openLink() {
  if (!location.hash.startsWith(LINK)) return;
  // Python refuses a link far shorter than this; the cut only spares the socket.
  connection.edit({ element: "tab", op: "open", link: location.hash.slice(LINK.length, 100_000) });
  // Or a reload would open it again.
  history.replaceState(history.state, "", location.pathname + location.search);
}
addEventListener("hashchange", openLink);
addEventListener("popstate", () => offline || say());

/** Have the page run again, perhaps to `resume`. Streamlit can lose this, so it is repeated. */
function ask(resume) {
  if (request?.resume) return;
  request = { id: Math.random(), resume };
  const send = (wait) => {
    clearTimeout(retry);
    if (!request) return;
    trigger("request", request);
    retry = setTimeout(send, wait, Math.min(2 * wait, LONGEST_RETRY));
  };
  send(FIRST_RETRY);
}

const listener = {
  // Streamlit reconnects to a new server by itself, but runs nothing until asked.
  lost: () => request || ask(),
  online(online) {
    if (online && offline) say();
    if (online && wasOffline) ask(); // jobs stop while a tab is away
    if (!online && !offline) say("Reconnecting. Your points are safe.");
    offline = wasOffline = !online;
  },
  message: (message) =>
    receive(message, (record) => {
      if (message.frames.tab) backup.keep(record);
      showProgress(message.preparing);
      for (const { notice: words, link, download: file, number } of message.replies) {
        if (words) say(words);
        if (link) showLink(link);
        if (file) download(file, number).catch((error) => say(error.message));
      }
      if (message.rerun) ask();
    }),
};

export default function mount(root, tools) {
  root.append(status, notice, tooltip, announcements);
  trigger = tools.trigger;
  return {
    update({ token, answered, glossary }) {
      useGlossary(glossary);
      const resumed = request?.resume && request.id === answered;
      const { kept } = backup;
      const known = token === connection.token || (token === kept.token && !kept.reopened);
      const waiting = Boolean(kept.record) && !known && !resumed;
      if (request?.id === answered || (request?.resume && !waiting)) request = null;
      // Until then, the page shows a workspace that is about to be replaced.
      document.body.classList.toggle("knn-resuming", waiting);
      if (waiting) return ask(kept);
      backup.join(token);
      connection.use(tools.base, token, listener);
      openLink();
    },
  };
}
