// The client of ui/state/browser_store.py: reads and writes files by name in IndexedDB.

const RETRY_MILLISECONDS = 20_000; // A reply is lost if the connection drops just then.

function waitForEvent(request, event) {
  return new Promise((resolve, reject) => {
    request.addEventListener(event, () => resolve(request.result));
    for (const failure of ["error", "abort"]) request.addEventListener(failure, reject);
  });
}

async function runTransaction(mode, operation) {
  const opening = indexedDB.open("xwins", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await waitForEvent(opening, "success");
  try {
    const transaction = database.transaction("files", mode);
    const request = operation(transaction.objectStore("files"));
    await waitForEvent(transaction, "complete");
    return request.result;
  } finally {
    database.close();
  }
}

function isEqual(first, second) {
  return first.length === second.length && first.every((byte, index) => byte === second[index]);
}

async function writeFile({ name, contents, backup }) {
  const characters = atob(contents);
  const bytes = new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
  await runTransaction("readwrite", (files) => {
    const stored = files.get(name);
    stored.onsuccess = () => {
      if (!contents) return [name, backup].filter(Boolean).forEach((key) => files.delete(key));
      // A request is repeated on every render until its reply arrives; only the first moves a file.
      if (backup && stored.result && !isEqual(stored.result, bytes)) files.put(stored.result, backup);
      files.put(bytes, name);
    };
    return stored;
  });
  return {};
}

function showLoadingMessage(parentElement, message) {
  parentElement.querySelector(".xwins")?.remove();
  if (!message) return;
  const note = Object.assign(document.createElement("p"), { className: "note", role: "status" });
  note.textContent = message;
  parentElement.appendChild(Object.assign(document.createElement("div"), { className: "xwins" })).append(note);
}

async function readFile({ name, start, end }) {
  const bytes = (await runTransaction("readonly", (files) => files.get(name))) ?? new Uint8Array();
  const characters = Array.from(bytes.subarray(start, end), (byte) => String.fromCharCode(byte));
  return { chunk: btoa(characters.join("")), hasMore: end < bytes.length };
}

const retryTimers = new Map();

export default function ({ data: request, parentElement, setTriggerValue }) {
  clearInterval(retryTimers.get(request.name));
  if (!request.id) return showLoadingMessage(parentElement, "");
  const isWriting = "contents" in request;
  const outcome = (isWriting ? writeFile : readFile)(request).catch(() => ({ hasFailed: true }));
  async function sendReply() {
    const result = await outcome;
    showLoadingMessage(parentElement, result.chunk && request.loadingMessage);
    // Each reply causes a rerun, so an empty one is sent only if the page is waiting for it.
    if (isWriting || request.requiresReply || result.chunk) {
      setTriggerValue("reply", { id: request.id, ...result });
    }
  }
  sendReply();
  const timer = setInterval(sendReply, RETRY_MILLISECONDS);
  retryTimers.set(request.name, timer);
  return () => clearInterval(timer);
}
