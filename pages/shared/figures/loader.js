// Fetches a module, its styles and Plotly.js, mounts the module once, and passes data on to it.

// The address that the document was loaded from: the location changes as pages do.
const base = new URL(".", performance.getEntriesByType("navigation")[0].name);
const shared = (window.knnLoader ??= { files: new Map(), mounts: new WeakMap() });

function load(tag, attributes, result = () => {}) {
  const address = attributes.src ?? attributes.href;
  if (!shared.files.has(address)) {
    const loading = new Promise((resolve, reject) => {
      const element = Object.assign(document.createElement(tag), attributes);
      element.onload = () => resolve(result());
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

async function start(mount, parent, files) {
  const address = (name) => new URL(files.folder + name, base).href;
  const [module, Plotly] = await Promise.all([
    import(address(files.module)),
    files.plotly && load("script", { src: address("plotly.min.js") }, () => window.Plotly),
    files.css && load("link", { rel: "stylesheet", href: address(files.css) }),
  ]);
  if (mount.gone) return;
  mount.view = module.default(parent.appendChild(mount.root), {
    base,
    Plotly,
    setStateValue: (...value) => mount.latest.setStateValue(...value),
    setTriggerValue: (...value) => mount.latest.setTriggerValue(...value),
  });
  mount.view.update(mount.latest.data.data);
}

export default function (component) {
  const parent = component.parentElement;
  let mount = shared.mounts.get(parent);
  if (!mount) {
    mount = { root: document.createElement("div") };
    shared.mounts.set(parent, mount);
    start(mount, parent, component.data.files).catch((error) => {
      mount.root.textContent = "This figure did not load. Reload the page to try again.";
      parent.append(mount.root);
      console.error(error);
    });
  }
  mount.latest = component;
  mount.view?.update(component.data.data);
  return () => {
    mount.gone = true;
    mount.view?.destroy?.();
    mount.root.remove();
    shared.mounts.delete(parent);
  };
}
