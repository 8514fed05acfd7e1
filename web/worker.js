// Loads Python, and then answers each request. It sends {loaded}, {ready}, {printed}, {reply}, {refusal} or {failure}.

import { book } from "./built/book.js";
import { PageAdapter } from "./built/gpu.js";

const RUNTIME = new URL("runtime/", import.meta.url);
const PACKAGES = "/lib/page";
const MOST_WRITES = 2_000; // of one program
const MOST_BYTES = 200_000;

let loaded = 0;
let output;

async function fetchWhole(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address.pathname} gave status ${response.status}`);
  const total = Object.values(book.downloads).reduce((sum, size) => sum + size);
  const counter = new TransformStream({
    transform(chunk, next) {
      loaded += chunk.length;
      postMessage({ loaded: loaded / total });
      next.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

// Pyodide tells of no progress, and waits for ever if a download fails. So we fetch its files, and hand them over.
async function download() {
  const entry = async (name) => [name, await fetchWhole(new URL(name, RUNTIME))];
  const files = new Map(await Promise.all(Object.keys(book.downloads).map(entry)));
  globalThis.fetch = async (address) => {
    const name = String(address).split("/").pop();
    if (!files.has(name)) throw new TypeError("A program in the page can't use the network.");
    return new Response(files.get(name), { headers: { "Content-Type": "application/wasm" } });
  };
  return files;
}

function write(bytes) {
  if (output.isFull) return bytes.length;
  const room = MOST_BYTES - output.bytes;
  output.bytes += bytes.length;
  output.writes += 1;
  output.isFull = output.bytes > MOST_BYTES || output.writes >= MOST_WRITES;
  const text = output.decoder.decode(bytes.slice(0, room), { stream: true });
  postMessage({ printed: output.isFull ? `${text}\n… and more, which is not shown.\n` : text });
  return bytes.length;
}

async function start() {
  const [files, { loadPyodide }] = await Promise.all([download(), import("./runtime/pyodide.js")]);
  const env = { PYTHONPATH: PACKAGES, SCANEDU_DEVICE: "emulator" };
  const python = await loadPyodide({ indexURL: RUNTIME.href, env });
  for (const name of ["numpy.zip", "code.zip"]) python.unpackArchive(files.get(name), "zip", { extractDir: PACKAGES });
  python.runPython("import importlib; importlib.invalidate_caches()");
  const replyTo = python.pyimport("scanedu.browser.requests").reply_to;
  files.clear();
  python.setStdin({ error: true });
  python.setStdout({ write, isatty: true });
  python.setStderr({ write, isatty: true });
  return replyTo;
}

// The device lasts for one program, and takes all its buffers with it.
async function answerOnGpu(replyTo, request, isOptional) {
  let gpu;
  try {
    gpu = await PageAdapter.open();
  } catch (error) {
    return isOptional ? { reply: replyTo(request) } : { refusal: error.message };
  }
  try {
    return { reply: await replyTo.callPromising(request, gpu) };
  } finally {
    gpu.close();
  }
}

try {
  const replyTo = await start();
  onmessage = async ({ data }) => {
    output = { bytes: 0, writes: 0, isFull: false, decoder: new TextDecoder() };
    try {
      const request = JSON.stringify(data);
      const usesGpu = data.onGpu || (data.profile && WebAssembly.Suspending); // a profile, only for its large launches
      postMessage(usesGpu ? await answerOnGpu(replyTo, request, !data.onGpu) : { reply: replyTo(request) });
    } catch (error) {
      postMessage({ failure: String(error).trim().split("\n").pop() });
    }
  };
  postMessage({ ready: true });
} catch (error) {
  postMessage({ failure: String(error) });
}
