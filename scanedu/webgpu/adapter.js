// Opens the browser's GPU, says what it is, and compiles for it.

/* exported IS_PHONE, NO_WEBGPU, compilePipeline, findAdapter, openGpu, readBack */

const NO_WEBGPU =
  "This browser offers no WebGPU here. It is in Chrome and Edge from version 113, Safari from 26 and Firefox from 141, " +
  "though on Linux only in part. The page's address must be https, localhost or a file.";
const NO_ADAPTER =
  "This browser has WebGPU, but found no GPU that it may use. Turn on graphics acceleration in its settings, and update " +
  "the graphics driver. In Chrome, chrome://gpu gives the reason. On Linux, turn on chrome://flags/#enable-vulkan too.";
const IN_SOFTWARE = /swiftshader|llvmpipe|lavapipe|basic render|\bwarp\b/i;
const IS_PHONE = /Mobi|Android/.test(navigator.userAgent);
const SLOW_TO_REPORT_MS = 40;
const FEATURES = ["timestamp-query", "subgroups"];
const LIMITS = [
  "maxBufferSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupStorageSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
];

// It throws a sentence with a step to take.
async function findAdapter() {
  if (!navigator.gpu) throw new Error(NO_WEBGPU);
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error(NO_ADAPTER);
  return adapter;
}

// Firefox looks for finished work only every 100 ms, or when more is submitted. There, we keep submitting nothing.
async function makeHurry(device) {
  await device.queue.onSubmittedWorkDone();
  const start = performance.now();
  await device.queue.onSubmittedWorkDone();
  if (performance.now() - start < SLOW_TO_REPORT_MS) return (promise) => promise;
  return (promise) => {
    const { port1, port2 } = new MessageChannel(); // a timer would wait 4 ms each time
    port1.onmessage = () => {
      device.queue.submit([]);
      port2.postMessage(null);
    };
    port2.postMessage(null);
    return promise.finally(() => port1.close());
  };
}

// Gives {device, name, isSoftware, hurry}. A wait for the GPU goes through hurry(promise).
async function openGpu() {
  const adapter = await findAdapter();
  const { info, limits, features } = adapter;
  const requiredFeatures = FEATURES.filter((name) => features.has(name));
  const requiredLimits = Object.fromEntries(LIMITS.map((name) => [name, limits[name]]));
  const device = await adapter.requestDevice({ requiredFeatures, requiredLimits }).catch((error) => {
    throw new Error(`The GPU could not be opened (${error.message}). Restart the browser, and try again.`);
  });
  const told = info.description || `${info.vendor} ${info.architecture}`.trim();
  const isSoftware = Boolean(info.isFallbackAdapter) || IN_SOFTWARE.test(`${told} ${info.architecture}`);
  const name = isSoftware ? `this computer's CPU, standing in for a GPU (${told})` : told || "a GPU that the browser won't name";
  return { device, name, isSoftware, hurry: await makeHurry(device) };
}

// Binding 0 is a launch's words, at an offset that is given with each launch. `writes` has an entry for each other binding.
async function compilePipeline(device, { code, writes }) {
  const module = device.createShaderModule({ code });
  const [error] = (await module.getCompilationInfo()).messages.filter(({ type }) => type === "error");
  if (error) throw new Error(`This browser refuses a kernel: ${error.message}.`);
  const arrays = writes.map((isWritten) => ({ type: isWritten ? "storage" : "read-only-storage" }));
  const buffers = [{ type: "uniform", hasDynamicOffset: true }, ...arrays];
  const entries = buffers.map((buffer, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer }));
  const layout = device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] });
  return device.createComputePipelineAsync({ layout, compute: { module, entryPoint: "main" } });
}

// Submits the encoder's work, if one is given, and then fetches that many bytes of the buffer.
async function readBack({ device, hurry }, buffer, start, size, encoder = device.createCommandEncoder()) {
  const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  try {
    encoder.copyBufferToBuffer(buffer, start, staging, 0, size);
    device.queue.submit([encoder.finish()]);
    await hurry(staging.mapAsync(GPUMapMode.READ));
    return staging.getMappedRange().slice(0);
  } finally {
    staging.destroy();
  }
}
