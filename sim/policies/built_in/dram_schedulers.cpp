#include "sim/policies/dram.h"

namespace gcnsim::sim {
namespace {

class WritesInOrder final : public DramPolicy {
 public:
  DramOrder schedule(const DramRequest& request) override { return {.writes = request.buffered_writes}; }
};

class ReadsFirst final : public DramPolicy {
 public:
  DramOrder schedule(const DramRequest& request) override {
    if (request.is_write && request.backlog == 0) return {.writes = request.buffered_writes};
    return {.writes = request.buffered_writes == request.buffer_lines ? 1 : 0};
  }
};

const bool kWritesInOrderRegistered = register_policy<WritesInOrder>("in-order", "Each as it arrives");
const bool kReadsFirstRegistered =
    register_policy<ReadsFirst>("reads-first", "While the bus is idle, or else one at a time when the buffer is full");

}  // namespace
}  // namespace gcnsim::sim
