// Replays a launcher's plan on the GPU: its buffers, its launches in order, and a clock around them.

/* global compilePipeline, makeInput, readBack */
/* exported Workspace, makeCompiler */

const [WORD, VECTOR] = [4, 16]; // bytes
const STAMPS = 4; // the ends of the first pass, and of the last

// Gives a function from a shader's number to its pipeline, which is compiled once.
function makeCompiler(device, shaders) {
  const pipelines = [];
  return (number) => (pipelines[number] ??= compilePipeline(device, shaders[number]));
}

// The memory for one size. The rivals take turns, so they can share their inputs, results and scratch space.
class Workspace {
  constructor({ device, hurry }, pipelineOf, usesClock) {
    this.device = device;
    this.hurry = hurry;
    this.pipelineOf = pipelineOf;
    this.owned = [];
    this.buffers = new Map();
    this.inputs = new Map();
    if (usesClock) {
      this.querySet = this.own(device.createQuerySet({ type: "timestamp", count: STAMPS }));
      this.stamps = this.allocate(8 * STAMPS, GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC);
    }
  }

  own(thing) {
    this.owned.push(thing);
    return thing;
  }

  free() {
    for (const thing of this.owned) thing.destroy();
  }

  allocate(size, usage) {
    return this.own(this.device.createBuffer({ size, usage }));
  }

  shared(key, length) {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const vectors = Math.max(1, Math.ceil((WORD * length) / VECTOR)); // WebGPU can't bind an empty buffer
    if (!this.buffers.has(key)) this.buffers.set(key, this.allocate(VECTOR * vectors, STORAGE | COPY_SRC | COPY_DST));
    return this.buffers.get(key);
  }

  input(recipe) {
    const key = JSON.stringify(recipe);
    if (!this.inputs.has(key)) this.inputs.set(key, makeInput(recipe));
    return this.inputs.get(key);
  }

  // A job is a plan with its problem. This gives {problem, inputs, buffers, result, faults, steps}.
  async prepare({ problem, buffers: lengths, steps, result, faults }) {
    const inputs = problem.recipes.map((recipe) => this.input(recipe));
    const buffers = lengths.map((length, k) => this.shared(JSON.stringify([k, length, problem.recipes[k]]), length));
    const bound = await Promise.all(steps.map((step) => ("clear" in step ? { ...step, buffer: buffers[step.clear] } : this.bind(step, buffers))));
    return { problem, inputs, buffers, result: buffers[result], faults: buffers[faults], steps: bound };
  }

  async bind({ shader, grid, buffers: used, words }, buffers) {
    const pipeline = await this.pipelineOf(shader);
    const launch = this.allocate(16 * Math.ceil(words.length / 4), GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST);
    this.device.queue.writeBuffer(launch, 0, new Int32Array(words));
    const entries = [launch, ...used.map((k) => buffers[k])].map((buffer, binding) => ({ binding, resource: { buffer } }));
    return { pipeline, grid, group: this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }) };
  }

  // Fresh inputs, and nothing left over from another rival that could pass for a result.
  reset({ inputs, buffers }) {
    const encoder = this.device.createCommandEncoder();
    for (const buffer of buffers.slice(inputs.length)) encoder.clearBuffer(buffer);
    this.device.queue.submit([encoder.finish()]);
    inputs.forEach((input, k) => this.device.queue.writeBuffer(buffers[k], 0, input));
    return this.hurry(this.device.queue.onSubmittedWorkDone());
  }

  read(buffer) {
    return readBack(this, buffer, 0, buffer.size);
  }

  // WebGPU keeps launches in order, so they can share a pass. Only a clear must stand between two passes.
  encode(steps) {
    const encoder = this.device.createCommandEncoder();
    const [first, lastClear] = [steps.findIndex(({ pipeline }) => pipeline), steps.findLastIndex(({ buffer }) => buffer)];
    let pass = null;
    steps.forEach((step, k) => {
      if (step.buffer) {
        pass?.end();
        pass = null;
        return encoder.clearBuffer(step.buffer, WORD * step.offset, WORD * step.size);
      }
      pass ??= encoder.beginComputePass(this.timestamps(k === first, k > lastClear));
      pass.setPipeline(step.pipeline);
      pass.setBindGroup(0, step.group, [0]);
      pass.dispatchWorkgroups(...step.grid);
    });
    pass?.end();
    if (this.querySet) encoder.resolveQuerySet(this.querySet, 0, STAMPS, this.stamps, 0);
    return encoder.finish();
  }

  // Some browsers take a missing index for 0 or 1, so both are always given.
  timestamps(isFirst, isLast) {
    if (!this.querySet || !(isFirst || isLast)) return {};
    const ends = { beginningOfPassWriteIndex: isFirst ? 0 : 2, endOfPassWriteIndex: isLast ? 3 : 1 };
    return { timestampWrites: { querySet: this.querySet, ...ends } };
  }

  // Milliseconds for one submission of that many runs: by the GPU's clock if it has one, and as the page waited.
  // A clock may stand still or jump back. Then nothing is `taken`.
  async run({ steps }, repeats = 1) {
    const commands = this.encode(Array(repeats).fill(steps).flat());
    const start = performance.now();
    this.device.queue.submit([commands]);
    await this.hurry(this.device.queue.onSubmittedWorkDone());
    const waited = performance.now() - start;
    if (!this.querySet) return { taken: waited, waited };
    const [from, , , to] = new BigInt64Array(await this.read(this.stamps));
    return { taken: from > 0 && to > from ? Number(to - from) / 1e6 : 0, waited };
  }
}
