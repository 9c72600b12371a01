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

/** A teacher's key stays in his tab. A student's homework outlasts hers. */
export function storeFor(mode) {
  const storage = () => ({ present: sessionStorage, homework: localStorage })[mode];
  const checksum = [...location.hash].reduce((sum, c) => (31 * sum + c.charCodeAt(0)) % 2 ** 47, 0);
  const key = `knn-${mode}-${checksum}`;
  return {
    read: () => attempt(() => JSON.parse(storage().getItem(key))) ?? {},
    write: (saved) => attempt(() => storage().setItem(key, JSON.stringify(saved))),
  };
}
