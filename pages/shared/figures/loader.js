// What Streamlit runs for each element: it fetches the element's module, mounts it once, and
// passes Python's data on to it.

// The address that the document was loaded from: the location changes as pages do.
const base = new URL(".", performance.getEntriesByType("navigation")[0].name);
const shared = (window.knnLoader ??= { files: new Map(), mounts: new WeakMap() });

function load(tag, attributes) {
  const address = attributes.src ?? attributes.href;
  if (!shared.files.has(address)) {
    const loading = new Promise((resolve, reject) => {
      const element = Object.assign(document.createElement(tag), attributes);
      element.onload = resolve;
      element.onerror = () => {
        shared.files.delete(address);
        reject(new Error(`Could not load ${address}`));
      };
      document.head.append(element);
    });
    shared.files.set(address, loading);
  }
  return shared.files.get(address);
}

async function start(mount, parent, { name, folder, module, css, plotly, role }) {
  const address = (file) => new URL(folder + file, base).href;
  const style = (file) => file && load("link", { rel: "stylesheet", href: address(file) });
  const [{ attach }, own] = await Promise.all([
    import(address("shared/figures/live.js")),
    import(address(module)),
    plotly && load("script", { src: address("plotly.min.js") }),
    style("shared/figures/live.css"),
    style("shared/figures/stage.css"),
    style(css),
  ]);
  if (mount.gone) return;
  const trigger = (...value) => mount.latest.setTriggerValue(...value);
  const tools = { base, Plotly: window.Plotly, trigger };
  mount.root.dataset.role = role;
  mount.view = attach(name, mount.root, own.default, tools);
  mount.view.update(mount.latest.data);
}

export default function (component) {
  const parent = component.parentElement;
  let mount = shared.mounts.get(parent);
  if (!mount) {
    mount = { root: document.createElement("div") };
    // Its room is kept while it loads, or what follows would jump.
    parent.appendChild(mount.root).style.minHeight = `${component.data.room ?? 0}px`;
    shared.mounts.set(parent, mount);
    start(mount, parent, component.data).catch((error) => {
      mount.root.textContent = "This figure did not load. Reload the page to try again.";
      console.error(error);
    });
  }
  mount.latest = component;
  mount.view?.update(component.data);
  return () => {
    mount.gone = true;
    mount.view?.destroy();
    mount.root.remove();
    shared.mounts.delete(parent);
  };
}
