// The one notice at the foot of the window, and what it says for each of Python's replies.

import { download, showProgress } from "./downloads.js";
import { element } from "./html.js";

export const notice = element("div", { className: "knn-notice", role: "alert" });
let offline = false;

export function say(...contents) {
  const properties = { type: "button", ariaLabel: "Dismiss", onclick: () => say() };
  const close = contents.length ? [element("button", properties, "×")] : [];
  notice.replaceChildren(...contents, ...close);
  offline = false;
}
addEventListener("keydown", ({ key }) => offline || key !== "Escape" || say());
addEventListener("pointerdown", ({ target }) => offline || notice.contains(target) || say());
addEventListener("popstate", () => offline || say());

/** These `words` stay for as long as the socket is closed. */
export function showOnline(online, words) {
  if (online && offline) say();
  if (!online && !offline) say(words);
  offline = !online;
}

function showLink(link) {
  const value = new URL(`${location.pathname}#scene=${link}`, location.href).href;
  const field = element("input", { value, readOnly: true, ariaLabel: "Link to this picture" });
  const words = element("span", {}, "Copy this link:");
  say(words, field);
  field.select();
  navigator.clipboard?.writeText(value).then(
    () => (words.textContent = "Link copied:"),
    () => {}, // not allowed: the link is selected, ready to copy
  );
}

export function showReplies({ preparing, replies }) {
  showProgress(preparing);
  for (const { notice: words, link, download: file, number } of replies) {
    if (words) say(words);
    if (link) showLink(link);
    if (file) download(file, number).catch((error) => say(error.message));
  }
}
