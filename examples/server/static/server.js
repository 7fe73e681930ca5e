// Requests to the server. Each is safe to repeat, so each is repeated until it is answered.

const TIMEOUT = 10_000; // milliseconds for an answer
const STREAM_TIMEOUT = 40_000; // the server sends something every 15 seconds
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A POST, or with no body a GET. Gives the reply with its `status`, and calls `onDelay` after each try that fails. */
export async function request(path, token, body, onDelay) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  for (;;) {
    try {
      const signal = AbortSignal.timeout(TIMEOUT);
      const reply = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal });
      if (reply.status < 500) return { status: reply.status, ...(await reply.json()) };
    } catch {}
    onDelay();
    await pause(1000);
  }
}

/** Calls `onView` with each view, and `onLost` when the connection is lost. It ends with the server's refusal. */
export async function watch(path, token, onView, onLost) {
  for (let failures = 0; ; failures++) {
    // A browser allows six connections to a host, so a tab that is out of sight gives up its own.
    while (document.hidden) await new Promise((resolve) => (document.onvisibilitychange = resolve));
    const stop = new AbortController();
    document.onvisibilitychange = () => stop.abort();
    let timer = setTimeout(() => stop.abort(), TIMEOUT);
    try {
      const reply = await fetch(path, { headers: { Authorization: `Bearer ${token}` }, signal: stop.signal });
      if (!reply.ok && reply.status < 500) return { status: reply.status, ...(await reply.json()) };
      for await (const view of events(reply)) {
        clearTimeout(timer);
        timer = setTimeout(() => stop.abort(), STREAM_TIMEOUT);
        failures = 0;
        if (view) onView(view);
      }
    } catch {}
    clearTimeout(timer);
    if (failures && !document.hidden) {
      onLost();
      await pause(1000);
    }
  }
}

/** Server-sent events, with false for a comment. `EventSource` could send the token only in the URL, where logs would keep it. */
async function* events(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const parts = (rest + chunk.value).split("\n\n");
    rest = parts.pop();
    for (const part of parts) yield part.startsWith("data: ") && JSON.parse(part.slice("data: ".length));
  }
}
