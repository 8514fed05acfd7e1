// Checks and times the tree in global memory.

#include "global_tree.cuh"

int main(int count, char** words) {
  Settings settings(count, words);
  int n = settings.n;
  std::vector<unsigned> x = random_below(10, n), expected(n);
  std::exclusive_scan(x.begin(), x.end(), expected.begin(), 0u);

  OnGpu tree(padded(n));
  copy_words(tree.data, x.data(), n, cudaMemcpyHostToDevice);
  auto run = [&] { scan_in_place(tree.data, n, settings.block); };
  run();
  report("global_tree", settings, to_host(tree.data, n) == expected, run);
}
