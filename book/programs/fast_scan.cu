// An inclusive sum of any length, in a single pass that is built for the speed of a copy.
// Its argument is the length. The numbers are unsigned, so that a sum may wrap.

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include <cuda/atomic>

constexpr int THREADS = 128;
constexpr int VECTORS = 7;  // of a thread. An odd number avoids bank conflicts
constexpr int TILE = THREADS * VECTORS;  // in vectors
constexpr int WARP = 32;
constexpr int WARPS = THREADS / WARP;
constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr int PATIENCE = 4;  // looks at a late tile
constexpr int NOBODY = -1;   // is late

enum { NOTHING, TOTAL, PREFIX };  // a tile's flag: X, A or P

// CUDA has 64-bit atomics, so a message is one word, with its flag above its value.
using Message = unsigned long long;
using Mailbox = cuda::atomic_ref<Message, cuda::thread_scope_device>;

// Every CUDA call can fail, and says so only through its result.
void check(cudaError_t error) {
  if (error != cudaSuccess) {
    std::fprintf(stderr, "CUDA says: %s\n", cudaGetErrorString(error));
    std::exit(1);
  }
}

__device__ unsigned total_of(uint4 vector) { return vector.x + vector.y + vector.z + vector.w; }

__device__ unsigned warp_scan(unsigned value) {
  for (int distance = 1; distance < WARP; distance *= 2) {
    unsigned earlier = __shfl_up_sync(ALL_LANES, value, distance);
    if (threadIdx.x % WARP >= distance) value += earlier;
  }
  return value;
}

// Gives each thread the total of those before it, and that of the block.
__device__ unsigned block_scan(unsigned value, unsigned& total) {
  __shared__ unsigned warp_totals[WARPS];
  int warp = threadIdx.x / WARP;
  unsigned through = warp_scan(value);
  if (threadIdx.x % WARP == WARP - 1) warp_totals[warp] = through;
  __syncthreads();
  unsigned before_warp = 0;
  total = 0;
  for (int w = 0; w < WARPS; w++) {
    if (w == warp) before_warp = total;
    total += warp_totals[w];
  }
  return before_warp + through - value;
}

// A prefix has the higher flag, so a helper's late total can't replace it.
__device__ void publish(Message* status, int tile, Message flag, unsigned value) {
  atomicMax(&status[tile], flag << 32 | value);
}

// A plain load would be a data race, and the compiler would make it only once. Nothing else
// travels with the message, so it needs no order either: relaxed is enough.
__device__ Message peek(Message* status, int tile) {
  if (tile < 0) return Message{PREFIX} << 32;
  return Mailbox(status[tile]).load(cuda::memory_order_relaxed);
}

// Each lane reads one tile's message, until one is a prefix or is late. Returns the late tile.
__device__ int look_back(Message* status, int nearest, unsigned& before) {
  int lane = threadIdx.x;
  for (int first = nearest; first >= 0; first -= WARP) {
    Message message = 0;
    int last = 0;  // the last lane that counts
    int last_flag = NOTHING;
    for (int look = 0; look < PATIENCE && last_flag == NOTHING; look++) {
      message = peek(status, first - lane);
      int flag = message >> 32;
      last = __ffs(__ballot_sync(ALL_LANES, flag != TOTAL) | 1u << (WARP - 1)) - 1;
      last_flag = __shfl_sync(ALL_LANES, flag, last);
    }
    before += __shfl_sync(ALL_LANES, warp_scan(unsigned(message)), last);
    if (last_flag == NOTHING) return first - last;
    if (last_flag == PREFIX) break;
  }
  return NOBODY;
}

// Gives each thread the total of all the elements before its own.
__device__ unsigned total_before(const uint4* x, Message* status, int tile, unsigned thread_total) {
  __shared__ int notice;
  __shared__ unsigned prefix;
  int t = threadIdx.x;
  unsigned total;
  unsigned before_thread = block_scan(thread_total, total);
  if (t == 0) publish(status, tile, TOTAL, total);
  int late = tile;
  unsigned before = 0;
  while (true) {
    if (t < WARP) late = look_back(status, late - 1, before);
    if (t == 0) {
      notice = late;
      prefix = before;
      if (late == NOBODY) publish(status, tile, PREFIX, before + total);
    }
    __syncthreads();
    late = notice;
    if (late == NOBODY) return prefix + before_thread;

    // The block totals the late tile itself.
    unsigned part = 0;
    unsigned late_total;
    for (int k = 0; k < VECTORS; k++) part += total_of(x[late * TILE + k * THREADS + t]);
    block_scan(part, late_total);
    if (t == 0) publish(status, late, TOTAL, late_total);
    before += late_total;
  }
}

// The word after the messages hands out tiles, in the order in which blocks start.
__global__ void single_pass(const uint4* x, uint4* out, int vectors, Message* status) {
  __shared__ uint4 cells[TILE];
  __shared__ int tile;
  uint4 items[VECTORS];
  int t = threadIdx.x;
  if (t == 0) tile = atomicAdd(&status[gridDim.x], 1);
  __syncthreads();
  int first = tile * TILE + t;

  // Striped from global memory, and then blocked from shared memory.
  for (int k = 0; k < VECTORS; k++) {
    int i = first + k * THREADS;
    items[k] = i < vectors ? x[i] : uint4{};
  }
  for (int k = 0; k < VECTORS; k++) cells[k * THREADS + t] = items[k];
  __syncthreads();
  unsigned thread_total = 0;
  for (int k = 0; k < VECTORS; k++) {
    items[k] = cells[t * VECTORS + k];
    thread_total += total_of(items[k]);
  }

  unsigned running = total_before(x, status, tile, thread_total);
  for (int k = 0; k < VECTORS; k++) {
    items[k].x += running;
    items[k].y += items[k].x;
    items[k].z += items[k].y;
    items[k].w += items[k].z;
    running = items[k].w;
    cells[t * VECTORS + k] = items[k];
  }
  __syncthreads();
  for (int k = 0; k < VECTORS; k++) {
    int i = first + k * THREADS;
    if (i < vectors) out[i] = cells[k * THREADS + t];
  }
}

// One thread scans the last few elements, which fill no vector.
__global__ void finish(const unsigned* x, unsigned* out, int n) {
  for (int i = n - n % 4; i < n; i++) out[i] = x[i] + (i > 0 ? out[i - 1] : 0);
}

int tiles_for(int n) { return (n / 4 + TILE - 1) / TILE; }

size_t status_bytes(int n) { return (tiles_for(n) + 1) * sizeof(Message); }

// Two different arrays, each at a multiple of 16 bytes, as those of cudaMalloc are.
void scan(const unsigned* x, unsigned* out, int n, Message* status) {
  if (n >= 4) {
    check(cudaMemsetAsync(status, 0, status_bytes(n)));
    single_pass<<<tiles_for(n), THREADS>>>(reinterpret_cast<const uint4*>(x),
                                           reinterpret_cast<uint4*>(out), n / 4, status);
  }
  if (n % 4) finish<<<1, 1>>>(x, out, n);
}

int main(int count, char** arguments) {
  int n = count > 1 ? std::atoi(arguments[1]) : 100'003;
  if (n < 1) {
    std::fprintf(stderr, "The length must be a whole number of at least 1.\n");
    return 1;
  }
  std::vector<unsigned> x(n), result(n), expected(n);
  for (unsigned& element : x) element = std::rand();
  std::inclusive_scan(x.begin(), x.end(), expected.begin());

  size_t bytes = n * sizeof(unsigned);
  unsigned *x_on_gpu, *out_on_gpu;
  Message* status;
  check(cudaMalloc(&x_on_gpu, bytes));
  check(cudaMalloc(&out_on_gpu, bytes));
  check(cudaMalloc(&status, status_bytes(n)));
  check(cudaMemcpy(x_on_gpu, x.data(), bytes, cudaMemcpyHostToDevice));

  scan(x_on_gpu, out_on_gpu, n, status);
  check(cudaGetLastError());  // a launch has no result of its own
  check(cudaMemcpy(result.data(), out_on_gpu, bytes, cudaMemcpyDeviceToHost));
  if (result != expected) {
    std::fprintf(stderr, "The result is wrong.\n");
    return 1;
  }

  cudaEvent_t start, end;
  float milliseconds;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  check(cudaEventRecord(start));
  scan(x_on_gpu, out_on_gpu, n, status);
  check(cudaEventRecord(end));
  check(cudaEventSynchronize(end));
  check(cudaEventElapsedTime(&milliseconds, start, end));
  std::printf("The result is right. It takes %.3f ms, at %.0f GB/s.\n", milliseconds,
              2 * bytes / milliseconds / 1e6);

  check(cudaFree(status));
  check(cudaFree(x_on_gpu));
  check(cudaFree(out_on_gpu));
}
