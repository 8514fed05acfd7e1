// What the programs for a report share: their arguments, arrays on the GPU, a timer, and the row.
//
//   ./PROGRAM [LENGTH [BLOCK]]    prints    name,length,block,milliseconds
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

// Every CUDA call can fail, and says so only through its result.
inline void check(cudaError_t error) {
  if (error != cudaSuccess) {
    std::fprintf(stderr, "CUDA says: %s\n", cudaGetErrorString(error));
    std::exit(1);
  }
}

inline int whole_number(const char* word, const char* name, int most) {
  char* rest;
  long long number = std::strtoll(word, &rest, 10);
  if (*rest || number < 1 || number > most) {
    std::fprintf(stderr, "The %s must be a whole number from 1 to %d, not %s.\n", name, most, word);
    std::exit(1);
  }
  return number;
}

struct Settings {
  int n = 100'003;
  int block = 256;

  Settings(int count, char** words) {
    if (count > 1) n = whole_number(words[1], "length", 1 << 30);
    if (count > 2) block = whole_number(words[2], "block size", 1024);
  }
};

inline int blocks_for(int threads, int block) { return (threads + block - 1) / block; }

inline std::vector<unsigned> random_below(unsigned limit, int n) {
  std::vector<unsigned> numbers(n);
  for (unsigned& number : numbers) number = std::rand() % limit;
  return numbers;
}

inline void copy_words(unsigned* to, const unsigned* from, size_t n, cudaMemcpyKind direction) {
  check(cudaMemcpy(to, from, n * sizeof(unsigned), direction));
}

// Unsigned, so that a sum may wrap. It frees itself.
struct OnGpu {
  unsigned* data;

  explicit OnGpu(size_t n) { check(cudaMalloc(&data, n * sizeof(unsigned))); }
  explicit OnGpu(const std::vector<unsigned>& x) : OnGpu(x.size()) {
    copy_words(data, x.data(), x.size(), cudaMemcpyHostToDevice);
  }
  OnGpu(const OnGpu&) = delete;
  ~OnGpu() { cudaFree(data); }
};

inline std::vector<unsigned> to_host(const unsigned* on_gpu, size_t n) {
  std::vector<unsigned> result(n);
  copy_words(result.data(), on_gpu, n, cudaMemcpyDeviceToHost);
  return result;
}

// The median of five runs. The run that was checked has already warmed it up.
// Nothing holds the queue, so the time includes any gaps while the host launches or reads back.
template <typename Run>
float milliseconds(Run run) {
  std::vector<float> times(5);
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  for (float& time : times) {
    check(cudaEventRecord(start));
    run();
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&time, start, end));
  }
  std::sort(times.begin(), times.end());
  return times[2];
}

// Only the row goes to the standard output, so a shell's loop can gather rows into a CSV file.
template <typename Run>
void report(const char* name, Settings settings, bool is_right, Run run) {
  check(cudaGetLastError());  // a launch has no result of its own
  std::fprintf(stderr, "The result is %s.\n", is_right ? "right" : "wrong");
  if (!is_right) std::exit(1);
  std::printf("%s,%d,%d,%.4f\n", name, settings.n, settings.block, milliseconds(run));
}
