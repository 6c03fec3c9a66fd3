#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "frontend/code_object/value_type.h"
#include "frontend/support/descriptor.h"
#include "sim/launch/launch.h"
#include "sim/launch/statistics.h"
#include "sim/residency/occupancy.h"

// Reports launches from any process of a program to `gcnsim exec`. Each report is sent at once, as datagrams, so that a
// crash loses nothing and no file is left behind.
namespace gcnsim::frontend {

// What tells apart the builds and group sizes of kernels that share a name.
struct KernelShape {
  int vgprs = 0;  // what the code uses
  int agprs = 0;
  int sgprs = 0;
  int spilled_vgprs = 0;
  int spilled_sgprs = 0;
  std::uint32_t scratch_bytes = 0;
  sim::Demand demand;
};

// What else a diagnosis needs to know of a kernel.
struct KernelTraits {
  Dialect dialect = Dialect::kNone;
  std::uint32_t code_bytes = 0;
  int max_group_items = 0;
  bool requires_group = false;
  bool has_callees = false;
};

// What --capture did with a launch. All is empty if nothing is being captured.
struct CaptureResult {
  std::string file;         // the launch file's name, if the launch was saved
  std::string output_hash;  // of a saved launch, where it is known
  std::string skip_reason;  // otherwise
};

struct Report {
  // kSaved has only the capture's file, and comes as soon as that exists. kRefused has only the device and the text.
  enum class Event : std::uint8_t { kRan, kFaulted, kSaved, kRefused };
  struct Figures {
    Event event = Event::kRan;
    KernelShape shape;
    KernelTraits traits;
    std::uint64_t occurrence = 0;  // among its process's launches of the kernel, from 1
    sim::Dim3 global{};
    sim::Dim3 local{};
    sim::Statistics statistics;
    double seconds = 0;
    bool has_overlapped = false;  // another launch
  };

  Figures figures;
  std::string device;  // as SessionSettings names it
  std::string kernel;
  CaptureResult capture;
  std::string text;  // the first overrun of a launch that ran, the fault, or the reason for a refusal
};

// Does nothing if the mailbox is gone, since a program may outlive `gcnsim exec`.
void send_report(const std::string& mailbox, const Report& report);

class Mailbox {
 public:
  Mailbox();

  const std::string& address() const { return address_; }
  const Descriptor& socket() const { return socket_; }
  // Nothing if no whole report is waiting.
  std::optional<Report> receive();

 private:
  std::string address_;
  Descriptor socket_;
  std::map<std::uint64_t, std::string> unfinished_;  // the pieces so far, by their label's serial number
};

}  // namespace gcnsim::frontend
