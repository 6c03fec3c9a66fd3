// Kernels of different streams, on the device together.

#include <atomic>
#include <chrono>
#include <thread>

#include "checks.h"

namespace {

constexpr int kItems = 256;
constexpr int kBlocks = 240;

__global__ void compute(float* out, int steps) {
  float x = threadIdx.x;
#pragma unroll 32
  for (int step = 0; step < steps; ++step) x = x * 0.5f + 1;
  out[blockIdx.x * kItems + threadIdx.x] = x;
}

__global__ void sum_rows(const float4* in, float* out, int steps) {
  const int item = blockIdx.x * kItems + threadIdx.x;
  float sum = 0;
#pragma unroll 4
  for (int step = 0; step < steps; ++step) {
    const float4 four = in[step * kBlocks * kItems + item];
    sum += four.x + four.y + four.z + four.w;
  }
  out[item] = sum;
}

// Raises one flag, and waits for another.
__global__ void handshake(int* raise, int* await) {
  if (threadIdx.x != 0) return;
  __hip_atomic_store(raise, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
  while (__hip_atomic_load(await, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM) == 0) __builtin_amdgcn_s_sleep(8);
}

__global__ void record_cu(unsigned* seen) { atomicOr(&seen[__smid()], 1); }

__global__ void talk(int speaker, int lines) {
  for (int line = 0; line < lines; ++line)
    printf("speaker %d says line %d of %s\n", speaker, line, "a long enough message to need several pieces");
}

hipStream_t new_stream(int priority = 0) {
  hipStream_t stream = nullptr;
  OK(hipStreamCreateWithPriority(&stream, hipStreamDefault, priority));
  return stream;
}

hipEvent_t mark(hipStream_t stream) {
  hipEvent_t event = nullptr;
  OK(hipEventCreate(&event));
  OK(hipEventRecord(event, stream));
  return event;
}

float between(hipEvent_t start, hipEvent_t end) {
  float milliseconds = 0;
  OK(hipEventSynchronize(end));
  OK(hipEventElapsedTime(&milliseconds, start, end));
  return milliseconds;
}

float* floats(std::size_t count, float value = 0) { return on_device(std::vector<float>(count, value)); }

void events() {
  constexpr int kRows = 48;
  const auto* in = reinterpret_cast<const float4*>(floats(std::size_t{4} * kRows * kBlocks * kItems, 1));
  float* sums = floats(kBlocks * kItems);
  float* fixed_points = floats(kBlocks * kItems);
  const auto time = [&](hipStream_t one, hipStream_t other) {
    OK(hipDeviceSynchronize());
    const hipEvent_t start = mark(one);
    compute<<<kBlocks, kItems, 0, one>>>(fixed_points, 4096);
    const hipEvent_t first_ends = mark(one);
    const hipEvent_t second_starts = mark(other);
    sum_rows<<<kBlocks, kItems, 0, other>>>(in, sums, kRows);
    const hipEvent_t second_ends = mark(other);
    EXPECT((between(start, second_starts) < between(start, first_ends)) == (one != other));
    return std::max(between(start, first_ends), between(start, second_ends));
  };
  const hipStream_t stream = new_stream();
  const float in_turn = time(stream, stream);
  const float together = time(stream, new_stream());
  std::printf("in turn %.1f us, together %.1f us\n", 1000 * in_turn, 1000 * together);
  EXPECT(together < 0.75f * in_turn);
  for (const float sum : on_host(sums, kBlocks * kItems)) EXPECT(sum == 4 * kRows);
  for (const float x : on_host(fixed_points, kBlocks * kItems)) EXPECT(x == 2);
}

void copies() {
  constexpr std::size_t kBytes = 1 << 20;
  void* pinned = nullptr;
  OK(hipHostMalloc(&pinned, kBytes));
  float* buffer = floats(kBytes / 4);
  const hipStream_t one = new_stream();
  const hipStream_t other = new_stream();
  const auto time = [&](hipMemcpyKind second) {
    const hipEvent_t start = mark(one);
    OK(hipMemcpyAsync(buffer, pinned, kBytes, hipMemcpyHostToDevice, one));
    const bool goes_back = second == hipMemcpyDeviceToHost;
    OK(hipMemcpyAsync(goes_back ? pinned : buffer, goes_back ? buffer : pinned, kBytes, second, other));
    return between(start, mark(other));
  };
  const float both_ways = time(hipMemcpyDeviceToHost);
  OK(hipDeviceSynchronize());
  EXPECT(std::abs(time(hipMemcpyHostToDevice) / both_ways - 2) < 0.01);
}

void priorities() {
  float* out = floats(8 * kBlocks * kItems);
  const hipStream_t low = new_stream(1);
  const hipStream_t high = new_stream(-1);
  const hipEvent_t start = mark(low);
  for (const hipStream_t stream : {low, high}) compute<<<4 * kBlocks, kItems, 0, stream>>>(out, 256);
  const hipEvent_t low_ends = mark(low);
  EXPECT(between(start, mark(high)) < 0.7f * between(start, low_ends));
}

void masks() {
  const auto cus_of = [](std::uint32_t mask) {
    hipStream_t stream = nullptr;
    OK(hipExtStreamCreateWithCUMask(&stream, 1, &mask));
    std::uint32_t given[16] = {};
    OK(hipExtStreamGetCUMask(stream, 16, given));
    EXPECT(given[0] == mask && given[1] == 0);
    unsigned* seen = on_device(std::vector<unsigned>(4096));
    record_cu<<<256, 64, 0, stream>>>(seen);
    return on_host(seen, 4096);
  };
  const std::vector<unsigned> first = cus_of(0x1f);
  const std::vector<unsigned> second = cus_of(0xe0);
  EXPECT(std::count(first.begin(), first.end(), 1) == 5 && std::count(second.begin(), second.end(), 1) == 3);
  for (std::size_t cu = 0; cu < first.size(); ++cu) EXPECT((first[cu] & second[cu]) == 0);
}

void mutual_wait() {
  int* flags = on_device(std::vector<int>(2));
  handshake<<<1, 64, 0, new_stream()>>>(flags, flags + 1);
  handshake<<<1, 64, 0, new_stream()>>>(flags + 1, flags);
  OK(hipDeviceSynchronize());
}

// The second kernel is launched only after the first has been seen to wait.
void late_partner() {
  int* flags = on_device(std::vector<int>(2));
  const hipStream_t first = new_stream();
  handshake<<<1, 64, 0, first>>>(flags, flags + 1);
  for (int poll = 0; poll < 20; ++poll) GIVES(hipStreamQuery(first), hipErrorNotReady);
  std::thread partner([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    handshake<<<1, 64, 0, new_stream()>>>(flags + 1, flags);
  });
  OK(hipStreamSynchronize(first));
  partner.join();
}

// The host makes no call while it waits.
void host_watches_memory() {
  int* flags = nullptr;
  OK(hipHostMalloc(&flags, 2 * sizeof(int), hipHostMallocCoherent));
  flags[0] = flags[1] = 0;
  const hipStream_t stream = new_stream();
  handshake<<<1, 64, 0, stream>>>(flags, flags + 1);
  while (__atomic_load_n(flags, __ATOMIC_ACQUIRE) == 0) std::this_thread::yield();
  __atomic_store_n(flags + 1, 1, __ATOMIC_RELEASE);
  while (hipStreamQuery(stream) == hipErrorNotReady) {
  }
  OK(hipStreamSynchronize(stream));
}

void no_room() {
  int* flags = on_device(std::vector<int>(2));
  handshake<<<20000, 1024, 0, new_stream(-1)>>>(flags, flags + 1);
  handshake<<<1, 1024, 0, new_stream(1)>>>(flags + 1, flags);
  GIVES(hipDeviceSynchronize(), hipErrorLaunchTimeOut);
}

void fault() {
  compute<<<kBlocks, kItems, 0, new_stream()>>>(floats(kBlocks * kItems), 4096);
  compute<<<1, kItems, 0, new_stream()>>>(reinterpret_cast<float*>(64), 32);
  GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
  OK(hipDeviceReset());
  mutual_wait();
}

// The program ends without waiting.
void printing() {
  talk<<<1, 2, 0, new_stream()>>>(0, 1);
  talk<<<1, 2, 0, new_stream()>>>(1, 8);
}

}  // namespace

int main(int count, char** names) {
  return run_cases(count, names,
                   {{"events", events},
                    {"copies", copies},
                    {"priorities", priorities},
                    {"masks", masks},
                    {"mutual_wait", mutual_wait},
                    {"late_partner", late_partner},
                    {"host_watches_memory", host_watches_memory},
                    {"no_room", no_room},
                    {"fault", fault},
                    {"printing", printing}});
}
