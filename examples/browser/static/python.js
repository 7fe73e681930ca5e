// Starts Python from this folder, and gives the functions of game.py.

import { loadPyodide } from "./pyodide/pyodide.mjs";

const MAX_READ = 2 ** 27; // more than any save that Python accepts, so that a film is refused without being read

async function fetched(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing (${response.status})`);
  return response;
}

export async function startPython() {
  const [pyodide, manifest] = await Promise.all([loadPyodide(), fetched("manifest.json").then((r) => r.json())]);
  const wheels = manifest.wheels.map((name) => new URL(name, location.href).href);
  await pyodide.loadPackage(wheels, { messageCallback() {} });
  pyodide.FS.mkdirTree("/home/pyodide/examples/browser");
  for (const name of manifest.modules) {
    pyodide.FS.writeFile(`/home/pyodide/examples/browser/${name}`, await (await fetched(name)).text());
  }
  const { start, restore, open_file } = pyodide.pyimport("examples.browser.game");

  async function open(file) {
    const path = /\.gsave$/i.test(file.name) ? "file.gsave" : "file";
    pyodide.FS.writeFile(path, new Uint8Array(await file.slice(0, MAX_READ).arrayBuffer()));
    try {
      return open_file(path);
    } finally {
      pyodide.FS.unlink(path);
    }
  }

  return { start, restore, open };
}

// An error's own message, without Python's traceback.
export function reason(error) {
  const [, message] = error.type ? error.message.split(new RegExp(`^[\\w.]*${error.type}: `, "m")).slice(-2) : [];
  return (message ?? error.message).trim().replace(/^\$: is/, "it is").replace(/\.$/, "");
}
