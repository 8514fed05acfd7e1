// The browser's half of an adapter, as adapters.py describes one. Python knows each buffer and pipeline by a number.

/* global IS_PHONE, compilePipeline, openGpu, readBack */
/* exported PageAdapter */

class PageAdapter {
  static async open() {
    return new PageAdapter(await openGpu());
  }

  constructor({ device, name, isSoftware, hurry }) {
    const { limits, features } = device;
    this.device = device;
    this.hurry = hurry;
    this.things = new Map();
    this.made = 0;
    this.isLost = false;
    device.lost.then(() => (this.isLost = true));
    this.facts = JSON.stringify({
      name,
      is_software: isSoftware,
      is_phone: IS_PHONE,
      most_threads: Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
      shared_bytes: limits.maxComputeWorkgroupStorageSize,
      most_buffers: limits.maxStorageBuffersPerShaderStage,
      most_bytes: Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize),
      subgroups: features.has("subgroups") ? "enable subgroups; diagnostic(off, subgroup_uniformity);" : null,
    });
    this.stamps = device.createBuffer({ size: 16, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
    this.clock = features.has("timestamp-query") ? device.createQuerySet({ type: "timestamp", count: 2 }) : null;
  }

  close() {
    this.device.destroy();
  }

  keep(thing) {
    this.things.set(++this.made, thing);
    return this.made;
  }

  // WebGPU throws little. It must be asked whether anything has gone wrong.
  async checked(work) {
    this.device.pushErrorScope("validation");
    this.device.pushErrorScope("out-of-memory");
    const [result] = await Promise.allSettled([Promise.resolve().then(work)]);
    const errors = await Promise.all([this.device.popErrorScope(), this.device.popErrorScope()]);
    const problem = result.reason ?? errors.find(Boolean);
    if (problem) await new Promise((resolve) => setTimeout(resolve, 50)); // a lost device fails just before it says so
    if (problem || this.isLost) throw new Error(problem?.message);
    return result.value;
  }

  allocate(size) {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    return this.checked(() => this.keep(this.device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST })));
  }

  free(buffer) {
    this.things.get(buffer).destroy();
    this.things.delete(buffer);
  }

  write(buffer, start, bytes) {
    return this.checked(() => this.device.queue.writeBuffer(this.things.get(buffer), start, bytes));
  }

  read(buffer, start, size) {
    return this.checked(async () => new Uint8Array(await readBack(this, this.things.get(buffer), start, size)));
  }

  compile(shader) {
    return this.checked(async () => this.keep(await compilePipeline(this.device, JSON.parse(shader))));
  }

  // Gives milliseconds, or -1 if the GPU has no clock that works.
  run(dispatches, words) {
    return this.checked(async () => {
      const uniform = this.device.createBuffer({ size: words.length, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
      this.device.queue.writeBuffer(uniform, 0, words);
      const encoder = this.encode(JSON.parse(dispatches), uniform);
      const [start, end] = new BigUint64Array(await readBack(this, this.stamps, 0, 16, encoder));
      uniform.destroy();
      return start > 0 && end >= start ? Number(end - start) / 1e6 : -1;
    });
  }

  encode(dispatches, uniform) {
    const encoder = this.device.createCommandEncoder();
    const timestampWrites = { querySet: this.clock, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    const pass = encoder.beginComputePass(this.clock ? { timestampWrites } : {});
    for (const [number, buffers, grid, start, size] of dispatches) {
      const pipeline = this.things.get(number);
      const resources = [{ buffer: uniform, size }, ...buffers.map((buffer) => ({ buffer: this.things.get(buffer) }))];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }), [start]);
      pass.dispatchWorkgroups(...grid);
    }
    pass.end();
    if (this.clock) encoder.resolveQuerySet(this.clock, 0, 2, this.stamps, 0);
    return encoder;
  }
}
