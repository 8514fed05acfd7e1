// Opens the browser's GPU, and says what it is.

/* exported NO_WEBGPU, openGpu */

const NO_WEBGPU =
  "This browser offers no WebGPU here, so the counts will have to do. It is in Chrome and Edge from version 113, Safari " +
  "from 26 and Firefox from 141, though on Linux only in part. The page's address must be https, localhost or a file.";
const IN_SOFTWARE = /swiftshader|llvmpipe|lavapipe|basic render|\bwarp\b/i;

// Gives {device, name, isSoftware}, or null.
async function openGpu() {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return null;
  const { info, limits, features } = adapter;
  const device = await adapter.requestDevice({
    requiredFeatures: features.has("timestamp-query") ? ["timestamp-query"] : [],
    requiredLimits: { maxStorageBufferBindingSize: limits.maxStorageBufferBindingSize, maxBufferSize: limits.maxBufferSize },
  });
  const told = info.description || `${info.vendor} ${info.architecture}`.trim();
  const isSoftware = Boolean(info.isFallbackAdapter) || IN_SOFTWARE.test(`${told} ${info.architecture}`);
  const name = isSoftware ? `this computer's CPU, standing in for a GPU (${told})` : told || "a GPU that the browser won't name";
  return { device, name, isSoftware };
}
