// The one notice at the foot of the window, and what it says for each of Python's replies.

import { connection } from "./connection.js";
import { download, showProgress } from "./downloads.js";
import { scrollTo } from "./enlarge.js";
import { element } from "./html.js";
import { saveImage } from "./image.js";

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

function offerCopy(value, ariaLabel, what) {
  const field = element("input", { value, readOnly: true, ariaLabel });
  const words = element("span", {}, `Copy this ${what}:`);
  say(words, field);
  field.select();
  navigator.clipboard?.writeText(value).then(
    () => (words.textContent = `The ${what} is copied:`),
    () => {}, // not allowed: the text is selected, ready to copy
  );
}

const here = (ending) => new URL(location.pathname + ending, location.href).href;
const inApp = (address) => new URL(address, connection.base).href;

function frameFor(link, title) {
  const src = here(`?embed=true#scene=${link}`);
  const frame = element("iframe", { src, title, width: 900, height: 560, allow: "fullscreen" });
  frame.style.cssText = "max-width: 100%; border: 0";
  return frame.outerHTML;
}

function openTab(href) {
  if (window.open(href, "_blank")) return;
  say(element("a", { href, target: "_blank" }, "Open it in a new tab"));
}

/** The page is emptied first, because it may be about to draw the answer to a question. */
function leaveFor(href) {
  document.body.replaceChildren();
  location.replace(href);
}

// What to do with each field of a reply.
const REPLIES = {
  notice: (words) => say(words),
  link: (link) => offerCopy(here(`#scene=${link}`), "Link to this picture", "link"),
  embed: (link, { title }) => offerCopy(frameFor(link, title), "Code to embed", "code"),
  caution: (words) => notice.append(element("small", {}, words)),
  address: (address) => offerCopy(inApp(address), "Link for students", "link"),
  open: (address) => openTab(inApp(address)),
  go_to: (address) => leaveFor(inApp(address)),
  scroll_to: scrollTo,
  image: (name, { title, subtitle }) => saveImage(name, title, subtitle),
  download: (file, { number }) => download(file, number).catch((error) => say(error.message)),
};

export function showReplies({ preparing, replies }) {
  showProgress(preparing);
  for (const reply of replies)
    for (const [field, value] of Object.entries(reply)) if (value) REPLIES[field]?.(value, reply);
}
