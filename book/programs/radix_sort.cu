// A radix sort of unsigned keys, by a stable split on each bit from the lowest.

#include "global_tree.cuh"

constexpr int BITS = 16;  // that a key may have

__device__ bool is_zero(unsigned key, int bit) { return (key >> bit & 1) == 0; }

__global__ void flag_zeros(const unsigned* keys, int n, int bit, unsigned* flags) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) flags[i] = is_zero(keys[i], bit);
}

__global__ void split(const unsigned* keys, int n, int bit, const unsigned* zeros_before,
                      unsigned* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned zeros = zeros_before[n - 1] + is_zero(keys[n - 1], bit);
  unsigned ones_before = i - zeros_before[i];
  out[is_zero(keys[i], bit) ? zeros_before[i] : zeros + ones_before] = keys[i];
}

// Two buffers take turns. Returns the one that holds the sorted keys.
const unsigned* radix_sort(const unsigned* keys, int n, unsigned* offsets, unsigned* next,
                           unsigned* spare, int block) {
  for (int bit = 0; bit < BITS; bit++) {
    flag_zeros<<<blocks_for(n, block), block>>>(keys, n, bit, offsets);
    scan_in_place(offsets, n, block);
    split<<<blocks_for(n, block), block>>>(keys, n, bit, offsets, next);
    keys = next;
    std::swap(next, spare);
  }
  return keys;
}

int main(int count, char** words) {
  Settings settings(count, words);
  int n = settings.n;
  std::vector<unsigned> x = random_below(1 << BITS, n), expected = x;
  std::sort(expected.begin(), expected.end());

  OnGpu keys(x), offsets(padded(n)), first(n), second(n);
  auto run = [&] {
    return radix_sort(keys.data, n, offsets.data, first.data, second.data, settings.block);
  };
  report("radix_sort", settings, to_host(run(), n) == expected, run);
}
