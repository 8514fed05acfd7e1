// Hillis-Steele's inclusive sum in global memory, with a launch for each step.

#include "report.cuh"

__global__ void step(const unsigned* old, unsigned* next, int n, int distance) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) next[i] = i >= distance ? old[i - distance] + old[i] : old[i];
}

// Two buffers take turns. Returns the array that holds the results.
const unsigned* scan(const unsigned* x, unsigned* next, unsigned* spare, int n, int block) {
  const unsigned* old = x;
  for (int distance = 1; distance < n; distance *= 2) {
    step<<<blocks_for(n, block), block>>>(old, next, n, distance);
    old = next;
    std::swap(next, spare);
  }
  return old;
}

int main(int count, char** words) {
  Settings settings(count, words);
  int n = settings.n;
  std::vector<unsigned> x = random_below(10, n), expected(n);
  std::inclusive_scan(x.begin(), x.end(), expected.begin());

  OnGpu x_on_gpu(x), first(n), second(n);
  auto run = [&] { return scan(x_on_gpu.data, first.data, second.data, n, settings.block); };
  report("hillis_steele", settings, to_host(run(), n) == expected, run);
}
