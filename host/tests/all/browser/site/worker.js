// Runs as a dedicated, shared or service worker. It fetches the URL in its query, and then posts a message.
const request = fetch(location.search.slice(1), { mode: "no-cors" }).catch(() => {});
request.then(() => globalThis.postMessage?.("ended"));
addEventListener("connect", ({ ports }) => request.then(() => ports[0].postMessage("ended")));
addEventListener("install", (event) => event.waitUntil(request));
