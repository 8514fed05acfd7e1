// Blelloch's exclusive sum in global memory, with a launch for each level.
#pragma once

#include "report.cuh"

// A spare thread leaves before it works out its node, whose index could overflow.
__global__ void up_level(unsigned* tree, int nodes, int interval) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= nodes) return;
  int right = interval * t + interval - 1;
  tree[right] += tree[right - interval / 2];
}

__global__ void down_level(unsigned* tree, int nodes, int interval) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= nodes) return;
  int right = interval * t + interval - 1;
  int left = right - interval / 2;
  unsigned left_total = tree[left];
  tree[left] = tree[right];
  tree[right] += left_total;
}

inline int padded(int n) {
  int size = 1;
  while (size < n) size *= 2;
  return size;
}

// In place. The array must have room for padded(n) elements.
inline void scan_in_place(unsigned* tree, int n, int block) {
  int size = padded(n);
  check(cudaMemsetAsync(tree + n, 0, (size - n) * sizeof(unsigned)));
  for (int nodes = size / 2; nodes >= 1; nodes /= 2) {
    up_level<<<blocks_for(nodes, block), block>>>(tree, nodes, size / nodes);
  }
  check(cudaMemsetAsync(tree + size - 1, 0, sizeof(unsigned)));  // the root
  for (int nodes = 1; nodes < size; nodes *= 2) {
    down_level<<<blocks_for(nodes, block), block>>>(tree, nodes, size / nodes);
  }
}
