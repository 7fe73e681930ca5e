// Shows how the start of Python goes.

import { reason, startPython } from "./python.js";
import { $ } from "./view.js";

const STALLED_AFTER = 20_000; // milliseconds with no progress; loading goes on, since the device may only be slow

function tell(text, mayRetry) {
  $("progress").textContent = text;
  $("retry").hidden = !mayRetry;
}

// Gives Python, or null after telling why not.
export async function load(title) {
  let timer;
  let hasEnded = false;
  function onProgress(share) {
    if (hasEnded) return; // the other downloads go on after one has failed
    tell(`${title}… ${Math.round(share * 100)}%`, false);
    clearTimeout(timer);
    timer = setTimeout(tell, STALLED_AFTER, "Loading seems to have stopped. Check your connection.", true);
  }

  $("retry").onclick = () => location.reload();
  onProgress(0);
  try {
    const python = await startPython(onProgress);
    $("loading").hidden = true;
    return python;
  } catch (error) {
    tell(`The page did not load: ${reason(error)}.`, true);
    return null;
  } finally {
    hasEnded = true;
    clearTimeout(timer);
  }
}
