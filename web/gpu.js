// Whether Python can use this browser's GPU. What can be told at once is said before Python is fetched.

import { findAdapter } from "./built/gpu.js";

const NO_WAITING =
  "This browser can't let Python wait for the GPU, which takes JavaScript Promise Integration. Use Chrome or Edge from " +
  "version 137, Firefox from 153 or Safari from 27. Or download the program, and use python -m scanedu run.";

// Gives a sentence with a step to take, or "".
export async function whyNoGpu() {
  try {
    await findAdapter();
  } catch (error) {
    return error.message;
  }
  return WebAssembly.Suspending ? "" : NO_WAITING;
}
