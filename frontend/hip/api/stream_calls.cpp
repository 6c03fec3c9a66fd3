#include <algorithm>
#include <numeric>

#include "frontend/hip/api/entry.h"
#include "frontend/hip/objects/event.h"
#include "sim/device/dies.h"

namespace gcnsim::frontend::hip {

namespace {

// A lower number is a higher priority.
constexpr int kLeastPriority = 1;
constexpr int kGreatestPriority = -1;

constexpr std::size_t kMaskWordBits = 32;

// The driver deals a mask's bits round the dies and then their shader engines, so that any run of bits is spread
// evenly.
std::vector<int> cus_by_mask_bit() {
  const sim::Device& device = Device::get().hardware();
  std::vector<int> cus(device.cus);
  std::iota(cus.begin(), cus.end(), 0);
  std::ranges::stable_sort(cus, {}, [&](int cu) {
    const int on_die = cu - sim::first_cu_of(device, sim::die_of(device, cu));
    return std::pair(on_die % sim::cus_per_engine(device), on_die / sim::cus_per_engine(device));
  });
  return cus;
}

}  // namespace

extern "C" {

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithPriority(stream, hipStreamDefault, 0); }
hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}
hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  return api([&] {
    require(stream != nullptr && flags <= hipStreamNonBlocking, hipErrorInvalidValue);
    *stream = Stream::create(flags, std::clamp(priority, kGreatestPriority, kLeastPriority));
  });
}
hipError_t hipExtStreamCreateWithCUMask(hipStream_t* stream, std::uint32_t words, const std::uint32_t* mask) {
  return api([&] {
    require(stream != nullptr && words != 0 && mask != nullptr, hipErrorInvalidValue);
    const std::vector<int> by_bit = cus_by_mask_bit();
    std::vector<int> cus;
    for (std::size_t bit = 0; bit < by_bit.size() && bit / kMaskWordBits < words; ++bit)
      if ((mask[bit / kMaskWordBits] >> bit % kMaskWordBits & 1) != 0) cus.push_back(by_bit[bit]);
    std::ranges::sort(cus);
    *stream = Stream::create(hipStreamDefault, 0, std::move(cus));
  });
}

hipError_t hipExtStreamGetCUMask(hipStream_t stream, std::uint32_t words, std::uint32_t* mask) {
  return api([&] {
    const std::vector<int> by_bit = cus_by_mask_bit();
    require(mask != nullptr && words * kMaskWordBits >= by_bit.size(), hipErrorInvalidValue);
    const std::vector<int>& cus = Stream::named(stream).cus();
    std::fill_n(mask, sim::divide_up(by_bit.size(), kMaskWordBits), 0);
    for (std::size_t bit = 0; bit < by_bit.size(); ++bit)
      if (cus.empty() || std::ranges::binary_search(cus, by_bit[bit]))
        mask[bit / kMaskWordBits] |= 1U << bit % kMaskWordBits;
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return api([&] { Stream::from(stream).destroy(); });
}
hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api([&] {
    give_if_wanted(least, kLeastPriority);
    give_if_wanted(greatest, kGreatestPriority);
  });
}
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return api([&] { given(flags) = Stream::named(stream).flags(); });
}
hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  return api([&] { given(priority) = Stream::named(stream).priority(); });
}
hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  return api([&] {
    Stream::named(stream);
    given(device) = 0;
  });
}
int hipGetStreamDeviceId(hipStream_t stream) {
  hipDevice_t device = hipInvalidDeviceId;
  return hipStreamGetDevice(stream, &device) == hipSuccess ? device : -1;
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return api([&] { require(Stream::named(stream).is_idle(), hipErrorNotReady); });
}
hipError_t hipStreamSynchronize(hipStream_t stream) {
  return api([&] { Stream::named(stream).synchronise(); });
}
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return api([&] {
    require(flags == 0, hipErrorInvalidValue);
    Stream::named(stream).enqueue(EventWait{Event::from(event).shared_from_this()});
  });
}
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned flags) {
  return api([&] {
    require(callback != nullptr && flags == 0, hipErrorInvalidValue);
    Stream::named(stream).enqueue(HostCall{.callback = [=](hipError_t status) { callback(stream, status, data); }});
  });
}
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return api([&] {
    require(function != nullptr, hipErrorInvalidValue);
    Stream::named(stream).enqueue(HostCall{{function, data}});
  });
}

// Events

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, hipEventDefault); }
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return api([&] {
    // The three highest bits choose fences, which a simulation in order has no need of.
    constexpr unsigned kKnown = hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess | 7U << 29;
    require(event != nullptr && (flags & ~kKnown) == 0, hipErrorInvalidValue);
    if ((flags & hipEventInterprocess) != 0) refuse_unsupported("hipEventInterprocess");
    *event = Event::create(flags);
  });
}
hipError_t hipEventDestroy(hipEvent_t event) {
  return api([&] { Event::from(event).destroy(); });
}
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return api([&] { Stream::named(stream).enqueue(EventRecord{Event::from(event).shared_from_this()}); });
}
hipError_t hipEventQuery(hipEvent_t event) {
  return api([&] {
    const Event& awaited = Event::from(event);
    Device::get().agenda().poll([&] { return awaited.has_happened(); });
    require(awaited.has_happened(), hipErrorNotReady);
    Device::get().report_failure();
  });
}
hipError_t hipEventSynchronize(hipEvent_t event) {
  return api([&] {
    if (const Event& awaited = Event::from(event); !awaited.has_happened()) wait_for({awaited.marker()});
    Device::get().report_failure();
  });
}
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return api([&] {
    const auto first = Event::from(start).shared_from_this();
    const auto last = Event::from(stop).shared_from_this();
    Device::get().agenda().run_until([&] { return first->has_happened() && last->has_happened(); });
    Device::get().report_failure();
    given(milliseconds) = static_cast<float>(last->seconds_since(*first) * 1000);
  });
}
}

}  // namespace gcnsim::frontend::hip
