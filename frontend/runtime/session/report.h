#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "frontend/support/descriptor.h"
#include "sim/launch/statistics.h"
#include "sim/residency/occupancy.h"

// Reports launches from any process of a program to `gcnsim exec`. Each report is one datagram, sent at once, so that a
// crash loses nothing and no file is left behind.
namespace gcnsim::frontend {

// What tells apart the builds and group sizes of kernels that share a name.
struct KernelShape {
  int vgprs = 0;  // what the code uses
  int sgprs = 0;
  std::uint32_t scratch_bytes = 0;
  sim::Demand demand;
};

struct Report {
  enum class Event : std::uint8_t { kRan, kFaulted, kSaved, kSkipped };
  struct Figures {
    Event event = Event::kRan;
    KernelShape shape;
    sim::Statistics statistics;
    double seconds = 0;
  };

  Figures figures;
  std::string kernel;
  std::string text;  // the first overrun of a launch that ran, the fault, or why the launch was not captured
};

// Does nothing if the mailbox is gone, since a program may outlive `gcnsim exec`.
void send_report(const std::string& mailbox, const Report& report);

class Mailbox {
 public:
  Mailbox();

  const std::string& address() const { return address_; }
  const Descriptor& socket() const { return socket_; }
  // Nothing if no report is waiting.
  std::optional<Report> receive() const;

 private:
  std::string address_;
  Descriptor socket_;
};

}  // namespace gcnsim::frontend
