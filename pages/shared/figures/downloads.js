// Files that Python writes: how far each has got, and fetching it once it is ready.

import { connection } from "./connection.js";
import { element, save, write } from "./html.js";

const words = element("span");
const bar = element("progress", { ariaLabel: "Download" });
export const status = element("div", { className: "knn-notice knn-downloads", role: "status" });
let preparing = {};
const fetching = new Map(); // each file's name, by its number

function draw() {
  const [name, fraction] = Object.entries(preparing)[0] ?? [...fetching.values()];
  if (!name) return status.replaceChildren();
  const names = Object.keys(preparing).join(" and ");
  const arriving = [...new Set(fetching.values())].join(" and ");
  write(words, names ? `Preparing ${names}…` : `Downloading ${arriving}…`);
  if (names) bar.value = fraction;
  else bar.removeAttribute("value");
  if (!status.firstChild) status.append(words, bar);
}

/** `fractions` has, by its name, how much is written of each file that is not yet ready. */
export function showProgress(fractions) {
  preparing = fractions;
  draw();
}

/** Fetch a file that is ready, and save it. Rejects if it does not arrive whole. */
export async function download(name, number) {
  const address = new URL(`knn/download?${new URLSearchParams({ number })}`, connection.base);
  fetching.set(number, name);
  draw();
  try {
    const response = await fetch(address, { headers: { "X-KNN-Token": connection.token } });
    if (!response.ok) throw new Error(`The server answered with status ${response.status}.`);
    save(name, await response.blob());
  } catch (error) {
    const why = error instanceof TypeError ? "The connection was lost." : error.message;
    throw new Error(`${name} could not be downloaded. ${why} Try again.`, { cause: error });
  } finally {
    fetching.delete(number);
    draw();
  }
}
