// A scan, a pack and a sort by Thrust. It picks its own block size, so its rows have 0 for that.
// Each call also allocates its scratch space and waits for the GPU, and the times include both.

#include <iterator>

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "report.cuh"

struct IsNotZero {
  __host__ __device__ bool operator()(unsigned element) const { return element != 0; }
};

int main(int count, char** words) {
  Settings settings(count, words);
  settings.block = 0;
  int n = settings.n;
  std::vector<unsigned> x = random_below(4, n), expected(n);
  thrust::device_vector<unsigned> in(x.begin(), x.end()), out(n);
  auto results = [&](size_t length) { return to_host(out.data().get(), length); };

  auto scan = [&] { thrust::exclusive_scan(in.begin(), in.end(), out.begin()); };
  scan();
  std::exclusive_scan(x.begin(), x.end(), expected.begin(), 0u);
  report("thrust::exclusive_scan", settings, results(n) == expected, scan);

  auto pack = [&] { return thrust::copy_if(in.begin(), in.end(), out.begin(), IsNotZero()); };
  expected.clear();
  std::copy_if(x.begin(), x.end(), std::back_inserter(expected), IsNotZero());
  report("thrust::copy_if", settings, results(pack() - out.begin()) == expected, pack);

  auto sort = [&] {
    out = in;  // it sorts in place, so this copy is timed too. It sorts by all 32 bits
    thrust::sort(out.begin(), out.end());
  };
  sort();
  std::sort(x.begin(), x.end());
  report("thrust::sort", settings, results(n) == x, sort);
}
