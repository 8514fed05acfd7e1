// Times the rivals at one setting after another. Each is checked first, and then they take turns.

/* global COPY, IS_PHONE, Workspace, makeCompiler, makeInput */
/* exported sweep */

const BATCH_MS = 8; // a browser may round its clocks to 0.1 ms, so one run is too short to time
const MOST_MS = 100; // for a submission, during which the GPU can't draw the screen
const MOST_LAUNCHES = 2000; // in a submission
const ROUNDS = 7;
const MOST_ON_A_PHONE = 2 ** 22; // elements. A phone that runs short of memory closes the tab
const FEWEST_SAMPLES = 3;

const NEEDS_WARPS =
  "These kernels need warps of 32 lanes, which this browser does not offer on this GPU. Chrome and Edge do on NVIDIA's " +
  "and Apple's. A notebook on Colab can time them too.";

class BrokenClock extends Error {}

// The lower quartile, the median and the upper quartile.
function quartiles(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  return [0.25, 0.5, 0.75].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
}

// WebGPU throws nothing when memory runs out. It must be asked.
async function guarded(device, work) {
  device.pushErrorScope("validation");
  device.pushErrorScope("out-of-memory");
  const result = await work();
  const [full, invalid] = [await device.popErrorScope(), await device.popErrorScope()];
  if (full) throw new Error("The GPU has no memory for the next size.");
  if (invalid) throw new Error(`The GPU refuses the next size: ${invalid.message.split("\n")[0]}`);
  return result;
}

// The first run is also the warm-up.
async function isRight(space, job) {
  await space.reset(job);
  await space.run(job);
  const found = new Int32Array(await space.read(job.result), 0, job.problem.results);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", found));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") === job.problem.digest;
}

async function batchSize(space, job, signal) {
  const most = Math.ceil(MOST_LAUNCHES / job.steps.length);
  let repeats = 1;
  while (repeats < most) {
    signal.throwIfAborted();
    const { taken, waited } = await space.run(job, repeats);
    if (taken >= BATCH_MS || waited >= MOST_MS) break;
    repeats = Math.min(most, Math.ceil(repeats * Math.min(8, Math.max(2, (1.2 * BATCH_MS) / (taken || waited)))));
  }
  return repeats;
}

// Gives {name, at, bytes, ms} for each rival. A wrong one has no ms, and `isRefused` if its shader said why.
async function timeOneSetting(space, rivals, at, signal) {
  const [timed, wrong] = [[], []];
  for (const { name, plan } of rivals) {
    signal.throwIfAborted();
    const job = await guarded(space.device, () => space.prepare(plan));
    const right = await guarded(space.device, () => isRight(space, job));
    if (right) timed.push({ name, job, repeats: await batchSize(space, job, signal), samples: [] });
    else wrong.push({ name, at, isRefused: new Int32Array(await space.read(job.faults))[0] !== 0 });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { job, repeats, samples } of timed) {
      signal.throwIfAborted();
      const { taken } = await space.run(job, repeats);
      if (taken > 0) samples.push(taken / repeats);
    }
  }
  if (timed.some(({ samples }) => samples.length < FEWEST_SAMPLES)) throw new BrokenClock("No clock here can time it.");
  const bytesOf = ({ inputs, problem }) => inputs.reduce((sum, array) => sum + array.byteLength, 4 * problem.results);
  return [...timed.map(({ name, job, samples }) => ({ name, at, bytes: bytesOf(job), ms: quartiles(samples) })), ...wrong];
}

// WGSL promises nothing about its subgroups, so a small kernel tries them out.
async function hasWarps(gpu, pipelineOf, { probe, sharedBytes }) {
  const { features, limits } = gpu.device;
  if (!features.has("subgroups") || limits.maxComputeWorkgroupStorageSize < sharedBytes) return false;
  const space = new Workspace(gpu, pipelineOf, false);
  try {
    return await isRight(space, await space.prepare(probe));
  } finally {
    space.free();
  }
}

function sumInALoop(x) {
  const sums = new Int32Array(x.length);
  for (let i = 0, sum = 0; i < x.length; i++) sums[i] = sum = (sum + x[i]) | 0;
  return sums;
}

// For the crossover, in ms: what the page waits for one small run, and what its own loop takes for an element.
async function timeTheHost(space, plan) {
  const [job, x] = [await space.prepare(plan), makeInput({ pattern: "random", n: 2 ** 22, size: 4, least: 0, step: 1 })];
  const [waits, loops] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    sumInALoop(x);
    loops.push((performance.now() - start) / x.length);
    let waited = 0;
    for (let run = 0; run < 10; run++) waited += (await space.run(job)).waited;
    waits.push(waited / 10);
  }
  return { call: quartiles(waits)[1], loop: quartiles(loops)[1] };
}

// Fills `results`, which is {points, tooSlow, withoutWarps, host, usesClock}, and calls changed() as it does. It throws if it can't go on.
async function sweep(gpu, scene, signal, results, changed) {
  const pipelineOf = makeCompiler(gpu.device, scene.shaders);
  results.usesClock = gpu.device.features.has("timestamp-query");
  if (scene.warps && !(await hasWarps(gpu, pipelineOf, scene.warps))) {
    results.withoutWarps = scene.rivals.filter(({ needsWarps }) => needsWarps).map(({ name }) => name);
    if (scene.rivals.length - results.withoutWarps.length < 2) throw new Error(NEEDS_WARPS);
  }
  try {
    await timeEachSetting(gpu, pipelineOf, scene, signal, results, changed);
  } catch (error) {
    if (!(error instanceof BrokenClock && results.usesClock)) throw error;
    Object.assign(results, { points: [], tooSlow: [], usesClock: false }); // one plot must not mix two clocks
    await timeEachSetting(gpu, pipelineOf, scene, signal, results, changed);
  }
}

async function timeEachSetting(gpu, pipelineOf, { settings, rivals, copies, crossover }, signal, results, changed) {
  const out = new Set(results.withoutWarps);
  const isCopy = (point) => copies.some(({ name }) => name === point.name);

  function tell(point, next) {
    const isTooSlow = point.ms && (point.ms[1] * next) / point.at > MOST_MS;
    const lacksWarps = point.isRefused && rivals.find(({ name }) => name === point.name).needsWarps; // a driver may choose for each kernel
    if (lacksWarps) results.withoutWarps.push(point.name);
    else results.points.push(point);
    if (isTooSlow) results.tooSlow.push(point.name);
    if (isTooSlow || !point.ms) out.add(point.name);
  }

  for (const [k, at] of settings.entries()) {
    const running = rivals.filter(({ name }) => !out.has(name));
    if (!running.length || (IS_PHONE && running[0].jobs[k].problem.elements > MOST_ON_A_PHONE)) break;
    const plans = [...copies, ...running].map(({ name, jobs }) => ({ name, plan: jobs[k] }));
    const space = new Workspace(gpu, pipelineOf, results.usesClock);
    try {
      const points = await timeOneSetting(space, plans, at, signal);
      const [best] = points.filter((point) => isCopy(point) && point.ms).sort((a, b) => a.ms[1] - b.ms[1]);
      results.points.push({ ...best, name: COPY, at });
      for (const point of points.filter((each) => !isCopy(each))) tell(point, settings[k + 1]);
      changed();
      if (crossover && k === 0) results.host = await timeTheHost(space, plans.at(-1).plan);
    } finally {
      space.free();
    }
  }
}
