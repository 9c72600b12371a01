// The tab itself: it finds its workspace again after a reload, hands its backup to a restarted
// server, opens links, and shows Python's replies.

import { announcements } from "./announcer.js";
import { backup } from "./backup.js";
import { connection } from "./connection.js";
import { tooltip, useGlossary } from "./definitions.js";
import { status } from "./downloads.js";
import { receive } from "./live.js";
import { notice, showOnline, showReplies } from "./notices.js";

const LINK = "#scene=";
const [FIRST_RETRY, LONGEST_RETRY] = [1000, 8000]; // ms
let [trigger, request, retry, wasOffline] = [];

addEventListener("keydown", (event) => {
  const fields = "textarea, input:not([type=range], [type=checkbox]), [data-testid=stDataFrame]";
  const op = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
  if (!op || !(event.ctrlKey || event.metaKey) || event.target.closest?.(fields)) return;
  event.preventDefault();
  connection.edit({ element: "tab", op });
});

function openLink() {
  if (!location.hash.startsWith(LINK)) return;
  // Python refuses a link far shorter than this; the cut only spares the socket.
  connection.edit({ element: "tab", op: "open", link: location.hash.slice(LINK.length, 100_000) });
  // Or a reload would open it again.
  history.replaceState(history.state, "", location.pathname + location.search);
}
addEventListener("hashchange", openLink);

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
    showOnline(online, "Reconnecting. Your points are safe.");
    if (online && wasOffline) ask(); // jobs stop while a tab is away
    wasOffline = !online;
  },
  message: (message) =>
    receive(message, (record) => {
      if (message.frames.tab) backup.keep(record);
      showReplies(message);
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
