#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/arguments/value_draft.h"
#include "frontend/launch/generated_data.h"

namespace gcnsim::frontend {

using EarlierLaunches = std::span<const LaunchBuffers* const>;

// Turns what the user gave for a pointer into an address, and makes the buffers that it leads to. Its functions throw
// InputError.
class PointerBinder {
 public:
  // Allocates the shared buffers. `args` may hold values for the pointers in them. It may also point to the shared
  // buffers of `earlier` launches on the device.
  PointerBinder(LaunchBuffers& buffers, Dialect dialect, std::span<const Assignment> shared_buffers,
                std::span<const Assignment> args, EarlierLaunches earlier = {});

  isa::Address bind(const Given& given, const Pointee& pointee, std::uint32_t seed);
  // The draft's bytes, with its pointers.
  std::string bind(ValueDraft draft);
  // Binds the pointers in the shared buffers that no pointer of a known type has led to.
  void bind_remaining();

  const std::vector<MadeUp>& made_up() const { return made_up_; }
  // Whether it points to a buffer that only an earlier launch defines.
  bool borrows() const { return borrows_; }
  GeneratedData& generated() { return generated_; }
  const GeneratedData& generated() const { return generated_; }

 private:
  struct Shared {
    LaunchBuffer* buffer = nullptr;
    // A list whose pointers are not yet bound. They wait, since they may point to any buffer, and since only the
    // pointer that leads here knows their types.
    std::optional<Given> list;
  };

  void allocate_shared(const Assignment& shared, std::span<const Assignment> args);
  LaunchBuffer& place_shared(LaunchBuffer buffer);
  Shared& find_shared(const std::string& name);
  void bind_list(Shared& shared, const std::optional<ValueType>& element);
  isa::Address bind_view(const std::string& label, const BufferReference& reference, const Pointee& pointee);
  isa::Address bind_elements(Given given, const Pointee& pointee);
  isa::Address bind_buffer(const std::string& label, const Assignment& arg, const Pointee& pointee, std::uint32_t seed,
                           bool is_made_up);

  LaunchBuffers& buffers_;
  Dialect dialect_;
  GeneratedData generated_;
  std::map<std::string, Shared, std::less<>> shared_;
  std::vector<MadeUp> made_up_;
  std::vector<LaunchBuffer> earlier_;
  bool borrows_ = false;
};

// The seed of a buffer that has no position among the parameters.
inline std::uint32_t seed_for(std::string_view label) {
  return static_cast<std::uint32_t>(Hash().add(label).low_bits());
}

}  // namespace gcnsim::frontend
