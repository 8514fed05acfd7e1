// Makes an input from its recipe, as inputs.py does.

/* exported makeInput */

function scrambled(number, bits, seed) {
  const [mask, shift] = [2 ** bits - 1, (bits >> 1) + 1];
  number += Math.imul(seed, 0x9e3779b9);
  number = Math.imul(number, 0x85ebca6b) & mask;
  number ^= number >>> shift;
  number = Math.imul(number, 0xc2b2ae35) & mask;
  return (number ^ (number >>> shift)) >>> 0;
}

function makeInput({ pattern, n, size, least, step, dtype }) {
  const made = dtype === "float32" ? new Float32Array(n) : new Int32Array(n);
  const bits = 32 - Math.clz32(n - 1);
  for (let i = 0, count = 0; count < n; i++) {
    if (pattern === "random") made[count++] = (scrambled(i, 32, size) % size) * step + least;
    else if (pattern === "offsets") made[count++] = i && least + step * (i - 1);
    else if (pattern === "heads") made[count++] = i % size === 0;
    else if (pattern === "in order") made[count++] = i;
    else if (scrambled(i, bits, 1) < n) made[count++] = scrambled(i, bits, 1);
  }
  return made;
}
