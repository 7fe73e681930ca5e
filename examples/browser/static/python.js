// Starts Python from this folder, and gives the functions of game.py.

const MAX_READ = 2 ** 27; // more than any save that Python accepts, so that a film is refused without being read
const SITE = "/home/pyodide"; // which is on Python's path

// Whatever goes wrong with a file of the page is told in the same words.
const whole = (name, arriving) =>
  arriving.catch((cause) => {
    throw new Error(`${name} did not arrive whole. Check your connection`, { cause });
  });

async function download(name, size = null, onBytes = () => {}) {
  const response = await fetch(name, { cache: "no-cache" }); // so that files of two builds are never mixed
  if (!response.ok) throw new Error(`status ${response.status}`);
  const counter = new TransformStream({ transform: (chunk, out) => (onBytes(chunk.length), out.enqueue(chunk)) });
  const type = name.endsWith(".wasm") ? "application/wasm" : "";
  const data = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
  if (size !== null && data.byteLength !== size) throw new Error(`${data.byteLength} bytes of ${size}`);
  return new Blob([data], { type });
}

// Each file of the manifest by its name, once all have come at their full size.
async function downloadAll(onProgress) {
  const manifest = download("manifest.json").then(async (blob) => JSON.parse(await blob.text()));
  const sizes = Object.entries(await whole("manifest.json", manifest));
  const total = sizes.reduce((sum, [, size]) => sum + size, 0);
  let received = 0;
  const count = (bytes) => onProgress((received += bytes) / total);
  return new Map(await Promise.all(sizes.map(async ([name, size]) => [name, await whole(name, download(name, size, count))])));
}

// A script that is cut short may still parse, but then it lacks its exports.
const importFrom = (name, key) => whole(name, import(`./${name}`).then((module) => module[key] ?? Promise.reject()));

// Pyodide waits for ever if a download of its own fails, and has no option for its .wasm. So `fetch` gives it ours.
async function loadPyodide(onProgress) {
  const [files, load, createPyodideModule] = await Promise.all([
    downloadAll(onProgress),
    importFrom("pyodide/pyodide.mjs", "loadPyodide"),
    importFrom("pyodide/pyodide.asm.mjs", "default"),
  ]);
  const { fetch } = window;
  window.fetch = async (url) => new Response(files.get(`pyodide/${String(url).split("/").pop()}`));
  const pyodide = await load({ createPyodideModule }).finally(() => (window.fetch = fetch));
  for (const [name, blob] of files) {
    if (name.startsWith("wheels/")) pyodide.unpackArchive(await blob.arrayBuffer(), "zip", { extractDir: SITE });
  }
  return pyodide;
}

// `onProgress` is called with the share of the download that has come.
export async function startPython(onProgress = () => {}) {
  const pyodide = await loadPyodide(onProgress);
  const { start, restore, open_file } = pyodide.pyimport("examples.browser.game");

  async function open(file) {
    pyodide.FS.writeFile("file", new Uint8Array(await file.slice(0, MAX_READ).arrayBuffer()));
    try {
      return open_file("file");
    } finally {
      pyodide.FS.unlink("file");
    }
  }

  return { start, restore, open };
}

// An error's own message, without Python's traceback, and with a path such as "$.cells:" in words.
export function reason(error) {
  const [, message] = error.type ? error.message.split(new RegExp(`^[\\w.]*${error.type}: `, "m")).slice(-2) : [];
  const subject = (_, path) => (path ? `its "${path}" ` : "it ");
  return (message ?? error.message).trim().replace(/^\$\.?([\w.]*): (?=is |should )/, subject).replace(/\.$/, "");
}
