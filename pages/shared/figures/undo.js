// Ctrl+Z, Ctrl+Shift+Z and Ctrl+Y, anywhere but in a field that has an Undo of its own.

import { connection } from "./connection.js";

addEventListener("keydown", (event) => {
  const fields = "textarea, input:not([type=range], [type=checkbox]), [data-testid=stDataFrame]";
  const op = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
  if (!op || !(event.ctrlKey || event.metaKey) || event.target.closest?.(fields)) return;
  event.preventDefault();
  connection.edit({ element: "tab", op });
});
