// What a viewer's browser keeps. Storage may be switched off, as in another site's frame.

function attempt(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

const randomName = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
let name;

/** The same in every tab of this browser, so that a student is counted once. */
export function browserName() {
  name ??= attempt(() => (localStorage["knn-browser"] ??= randomName())) ?? randomName();
  return name;
}

/** A teacher's secret stays in his tab. A student's homework is kept after her tab closes. */
export function storeFor(mode) {
  const storage = () => ({ present: sessionStorage, homework: localStorage })[mode];
  const checksum = [...location.hash].reduce((sum, c) => (31 * sum + c.charCodeAt(0)) % 2 ** 47, 0);
  const key = `knn-${mode}-${checksum}`;
  return {
    read: () => attempt(() => JSON.parse(storage().getItem(key))) ?? {},
    write: (saved) => attempt(() => storage().setItem(key, JSON.stringify(saved))),
    /** `hear` is given what another tab has written. */
    follow: (hear) =>
      addEventListener("storage", (event) => {
        if (event.key === key && event.newValue) hear(JSON.parse(event.newValue));
      }),
  };
}
