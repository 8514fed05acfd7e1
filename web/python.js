// One Python for the page. It lives in a worker, so that it can be stopped whatever it is doing.

export const CHECK_SECONDS = 120; // after which the check of an exercise is stopped

const jobs = []; // only the first is ever running
const watchers = new Set();
let worker = null;
let isReady = false;

// The watcher gets {loaded: a share} while Python loads, and then {ready: true} or {failure: a sentence}.
export function warmUp(watcher) {
  if (isReady) return;
  if (watcher) watchers.add(watcher);
  if (worker) return;
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => hear(data);
  worker.onerror = () => hear({ failure: "its script did not load" });
  tell({ loaded: 0 });
}

// Gives {reply, stop}. The reply is a promise, which a failure or stop(why) rejects with a sentence.
export function ask(request, { onStart, onPrint }) {
  const job = { request, onStart, onPrint, isRunning: false };
  const reply = new Promise((resolve, reject) => Object.assign(job, { resolve, reject }));
  jobs.push(job);
  startNext();
  return { reply, stop: (why) => stop(job, why) };
}

function startNext() {
  const [job] = jobs;
  if (!job || job.isRunning) return;
  if (!isReady) return warmUp();
  job.isRunning = true;
  job.onStart();
  worker.postMessage(job.request);
}

function stop(job, why) {
  if (!jobs.includes(job)) return;
  jobs.splice(jobs.indexOf(job), 1);
  job.reject(new Error(why));
  if (job.isRunning) {
    discardWorker();
    warmUp();
  } else if (!isReady && !jobs.length) {
    discardWorker(); // the download may be stuck
    tell({ failure: why });
  }
}

function discardWorker() {
  worker.onmessage = null;
  worker.terminate();
  worker = null;
  isReady = false;
}

function tell(news) {
  for (const watcher of watchers) watcher(news);
  if (!("loaded" in news)) watchers.clear();
}

function hear(message) {
  const [job] = jobs;
  if (!isReady) return hearOfLoading(message);
  if (!job) return;
  if (typeof message?.printed === "string") job.onPrint(message.printed);
  if (message?.failure) stop(job, `Python broke down (${message.failure}). Try again, or with a smaller input.`);
  if (message?.reply) jobs.shift().resolve(message.reply);
  else if (message?.refusal) jobs.shift().reject(new Error(message.refusal));
  startNext();
}

function hearOfLoading(message) {
  if (message.failure) {
    const failure = `Python could not be loaded (${message.failure}). Check your connection, and try again.`;
    discardWorker();
    tell({ failure });
    for (const job of jobs.splice(0)) job.reject(new Error(failure));
    return;
  }
  isReady = Boolean(message.ready);
  tell(message);
  if (isReady) startNext();
}
