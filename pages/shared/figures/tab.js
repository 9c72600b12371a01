// The tab itself: it finds its workspace again after a reload, keeps a record to hand back to a
// restarted server, opens links, and shows Python's replies.

import { connection } from "./connection.js";
import { element, save } from "./html.js";
import { receive } from "./live.js";

const STORE = "knn-playground";
const LINK = "#scene=";
const notice = element("div", { className: "knn-notice", role: "alert" });
let kept = recall();
let [asked, saving, offline, wasOffline] = [];

function recall() {
  try {
    const { left, ...found } = JSON.parse(sessionStorage.getItem(STORE)) ?? {};
    // A duplicated tab gets a copy of the storage of one that is still open, but not its upload.
    return left ? found : { record: found.record };
  } catch {
    return {}; // storage is switched off
  }
}

function remember(event) {
  // A browser writes its session storage to disk, where an upload's rows must not go.
  const drawing = kept.record?.drawing?.private ? null : kept.record?.drawing;
  const record = kept.record && { ...kept.record, drawing };
  try {
    const left = event?.type === "pagehide";
    sessionStorage.setItem(STORE, JSON.stringify({ ...kept, record, left }));
  } catch {
    // Then everything still survives anything but a reload.
  }
}
addEventListener("pagehide", remember);
addEventListener("pageshow", remember);
remember();

export function say(...contents) {
  const properties = { type: "button", ariaLabel: "Dismiss", onclick: () => say() };
  const close = contents.length ? [element("button", properties, "×")] : [];
  notice.replaceChildren(...contents, ...close);
  offline = false;
}
addEventListener("keydown", ({ key }) => offline || key !== "Escape" || say());
addEventListener("pointerdown", ({ target }) => offline || notice.contains(target) || say());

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

export default function mount(root, { base, trigger }) {
  root.append(notice);
  const rerun = () => trigger("rerun", true);
  const listener = {
    lost: rerun, // Streamlit reconnects to a new server by itself, but runs nothing until asked
    online(online) {
      if (online && offline) say();
      if (online && wasOffline) rerun(); // jobs stop while a tab is away
      if (!online && !offline) say("Reconnecting. Your points are safe.");
      offline = wasOffline = !online;
    },
    message: (message) =>
      receive(message, ({ drawing, rest, file }) => {
        if (message.frames.tab) {
          kept = { token: connection.token, file, record: { ...rest, drawing } };
          clearTimeout(saving);
          saving = setTimeout(remember, 500);
        }
        for (const { notice: words, link, download } of message.replies) {
          if (words) say(words);
          if (link) showLink(link);
          if (download) save(download.name, Uint8Array.from(atob(download.base64), codeOf));
        }
        if (message.rerun) rerun();
      }),
  };
  return {
    update({ token, resumed }) {
      const news = kept.record && token !== kept.token && token !== connection.token;
      const waiting = Boolean(news && !(asked && resumed === asked));
      // Until then, the page shows a workspace that is about to be replaced.
      document.body.classList.toggle("knn-resuming", waiting);
      if (waiting) return trigger("resume", { ...kept, asked: (asked ??= Math.random()) });
      asked = null;
      connection.use(base, token, listener);
      openLink();
    },
  };
}

const codeOf = (letter) => letter.charCodeAt(0);
