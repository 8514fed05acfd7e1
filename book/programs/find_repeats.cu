// A pack: list each index i at which x[i] equals x[i + 1].

#include "global_tree.cuh"

__device__ bool is_repeat(const unsigned* x, int n, int i) { return i + 1 < n && x[i] == x[i + 1]; }

__global__ void flag(const unsigned* x, int n, unsigned* flags) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) flags[i] = is_repeat(x, n, i);
}

__global__ void scatter(const unsigned* x, int n, const unsigned* offsets, unsigned* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (is_repeat(x, n, i)) out[offsets[i]] = i;
}

// Returns how many there are.
int find_repeats(const unsigned* x, int n, unsigned* offsets, unsigned* out, int block) {
  flag<<<blocks_for(n, block), block>>>(x, n, offsets);
  scan_in_place(offsets, n, block);
  scatter<<<blocks_for(n, block), block>>>(x, n, offsets, out);
  return to_host(offsets + n - 1, 1)[0];  // in general, add the last flag. Here that is always 0
}

int main(int count, char** words) {
  Settings settings(count, words);
  int n = settings.n;
  std::vector<unsigned> x = random_below(4, n), expected;
  for (int i = 0; i + 1 < n; i++) {
    if (x[i] == x[i + 1]) expected.push_back(i);
  }

  OnGpu x_on_gpu(x), offsets(padded(n)), out(n);
  auto run = [&] { return find_repeats(x_on_gpu.data, n, offsets.data, out.data, settings.block); };
  report("find_repeats", settings, to_host(out.data, run()) == expected, run);
}
