#include "frontend/runtime/hostcall.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "frontend/runtime/device_heap.h"
#include "frontend/runtime/device_values.h"
#include "frontend/runtime/printf_buffer.h"
#include "frontend/support/binary.h"
#include "frontend/support/strings.h"
#include "isa/memory/transfer/lane_blocks.h"

namespace gcnsim::frontend {

namespace {

// The layouts and numbers are those that __ockl_hostcall_internal and its callers use, in ROCm 5.2 and 6.4. A wave pops
// a packet from the free stack, fills it, pushes it on the ready stack, rings the doorbell and polls the packet.

constexpr std::uint64_t kPackets = 1 << 16;  // a wave holds at most one
constexpr std::uint64_t kPayloadBytes = 4096;
constexpr std::uint32_t kPrintfService = 2;
constexpr std::uint32_t kMemoryService = 3;

struct PacketHeader {
  std::uint64_t next;  // a packet's number, under a tag
  isa::LaneMask lanes;
  std::uint32_t service;
  std::uint32_t is_waiting;
};

// A message comes in pieces, between which other lanes and waves send theirs. Its id is the number of its latest piece.
struct MessagePiece {
  std::uint32_t previous;  // or the next free piece; 0 for none
  std::uint32_t count;
  std::array<std::uint64_t, 7> words;
};
constexpr std::uint32_t kMostPieces = 1 << 22;
constexpr std::uint64_t kMostPrintedBytes = 256 << 20;

struct MessageState {
  std::uint32_t pieces_made;
  std::uint32_t first_free_piece;
  std::uint64_t printed_bytes;
  std::uint64_t lost_calls;
};

constexpr isa::Address kDoorbell = Hostcalls::kBuffer + 128;
constexpr isa::Address kMailbox = Hostcalls::kBuffer + 256;
constexpr isa::Address kMessageState = Hostcalls::kBuffer + 512;
constexpr isa::Address kPacketHeaders = Hostcalls::kBuffer + 4096;
constexpr isa::Address kPayloads = kPacketHeaders + kPackets * sizeof(PacketHeader);
constexpr isa::Address kPieces = kPayloads + kPackets * kPayloadBytes;
constexpr isa::Address kPrintedText = kPieces + std::uint64_t{kMostPieces} * sizeof(MessagePiece);

struct HostcallStacks {
  isa::Address headers = kPacketHeaders;
  isa::Address payloads = kPayloads;
  isa::Address doorbell = kDoorbell;
  std::uint64_t free = 1;  // packet 0 would look like the end of a stack
  std::uint64_t ready = 0;
  std::uint64_t number_mask = kPackets - 1;
};
constexpr isa::Address kReadyStack = Hostcalls::kBuffer + offsetof(HostcallStacks, ready);

// amd_signal_t. Only a signal with a mailbox interrupts the host.
struct DoorbellSignal {
  std::uint64_t kind = 1;
  std::uint64_t rings = 0;
  isa::Address mailbox = kMailbox;
};

void fill_hostcall_buffer(std::uint64_t offset, std::span<std::byte> bytes) {
  const isa::Address start = Hostcalls::kBuffer + offset;
  const auto put = [&](isa::Address address, const auto& value) {
    if (address - start < bytes.size()) std::memcpy(&bytes[address - start], &value, sizeof value);
  };
  put(Hostcalls::kBuffer, HostcallStacks{});
  put(kDoorbell, DoorbellSignal{});
  const isa::Address end = std::min(start + bytes.size(), kPayloads);
  for (isa::Address word = std::max(start, kPacketHeaders); word < end; word += sizeof(std::uint64_t)) {
    const std::uint64_t distance = word - kPacketHeaders;
    if (distance % sizeof(PacketHeader) == 0) put(word, distance / sizeof(PacketHeader) + 1);
  }
}

isa::Address piece_address(std::uint32_t number) { return kPieces + number * sizeof(MessagePiece); }

[[noreturn]] void refuse_damaged_hostcall() {
  throw Fault("the kernel has damaged the buffer of its calls to the host");
}

}  // namespace

Hostcalls::Hostcalls(isa::AddressSpace& memory, std::string kernel) : memory_(memory), kernel_(std::move(kernel)) {
  if (!memory.buffers().contains(kBuffer))
    memory.allocate({.name = "the buffer of calls to the host",
                     .bytes = kPrintedText + kMostPrintedBytes - kBuffer,
                     .filler = fill_hostcall_buffer,
                     .is_internal = true,
                     .address = kBuffer});
  make_device_heap(memory);
  physical_ = memory.physical(kBuffer);
}

bool Hostcalls::has_request() const { return load_value<std::uint64_t>(memory_, kReadyStack) != 0; }

bool Hostcalls::shares(isa::PhysicalAddress address) const { return address - physical_ < kPieces - kBuffer; }

void Hostcalls::serve() {
  while (has_request()) {
    const std::uint64_t packet = load_value<std::uint64_t>(memory_, kReadyStack) % kPackets;
    const isa::Address header_address = kPacketHeaders + packet * sizeof(PacketHeader);
    auto header = load_value<PacketHeader>(memory_, header_address);
    if (std::exchange(header.is_waiting, 0) == 0) refuse_damaged_hostcall();
    isa::for_each_lane(header.lanes, [&](int lane) {
      const isa::Address slots = kPayloads + packet * kPayloadBytes + lane * sizeof(Slots);
      store_value(memory_, slots, answer(header.service, load_value<Slots>(memory_, slots), lane));
    });
    store_value(memory_, header_address, header);
    store_value(memory_, kReadyStack, header.next);
  }
}

std::uint64_t Hostcalls::answer(std::uint32_t service, const Slots& slots, int lane) {
  if (service == kPrintfService) return continue_message(slots, lane);
  if (service != kMemoryService)
    throw Fault(fmt::format("the kernel asked the host for service {}; gcnsim has printf, assert and malloc", service),
                lane);
  try {
    if (slots[0] == 0) return take_heap_block(memory_, slots[1]);
    free_heap_block(memory_, slots[0]);
    return 0;
  } catch (const Fault& fault) {
    throw Fault(fault.cause(), fault.what(), lane);
  }
}

// The first slot says whether the piece begins or ends a message, how many words it has, and the message's id.
std::uint64_t Hostcalls::continue_message(const Slots& slots, int lane) {
  constexpr int kIdShift = 8;
  const bool begins = (slots[0] & 1) != 0;
  const bool ends = (slots[0] & 2) != 0;
  MessagePiece piece{.previous = begins ? 0 : static_cast<std::uint32_t>(slots[0] >> kIdShift),
                     .count = static_cast<std::uint32_t>(slots[0] >> 5 & 7)};
  std::copy(slots.begin() + 1, slots.end(), piece.words.begin());

  auto state = load_value<MessageState>(memory_, kMessageState);
  if (!ends) {
    const std::uint32_t number = state.first_free_piece != 0 ? state.first_free_piece : ++state.pieces_made;
    if (number >= kMostPieces) throw Fault("the unfinished calls of printf hold more than 224 MiB of arguments", lane);
    state.first_free_piece = load_value<MessagePiece>(memory_, piece_address(number)).previous;
    store_value(memory_, piece_address(number), piece);
    store_value(memory_, kMessageState, state);
    return std::uint64_t{number} << kIdShift;
  }

  std::vector<MessagePiece> pieces{piece};
  while (const std::uint32_t number = pieces.back().previous) {
    if (number > state.pieces_made || pieces.size() > state.pieces_made) refuse_damaged_hostcall();
    pieces.push_back(load_value<MessagePiece>(memory_, piece_address(number)));
    store_value(memory_, piece_address(number), MessagePiece{std::exchange(state.first_free_piece, number)});
  }
  store_value(memory_, kMessageState, state);
  std::string message;
  for (; !pieces.empty(); pieces.pop_back())
    message.append(bytes_of(pieces.back().words), 0, pieces.back().count * sizeof(std::uint64_t));
  return print(message, lane);
}

// A message starts with a word that is 1 for standard error, to which only a failed assertion writes.
std::uint64_t Hostcalls::print(std::string_view message, int lane) {
  if (message.size() < sizeof(std::uint64_t)) refuse_damaged_hostcall();
  std::string text = printed_by_hip_call(message.substr(sizeof(std::uint64_t)));
  if (const std::size_t place_end = text.find(": ");
      (message.front() & 1) != 0 && contains(text, ": Device-side assertion `")) {
    if (text.ends_with('\n')) text.pop_back();
    throw Fault(Fault::Cause::kAssertion, text.insert(place_end, fmt::format(": in kernel '{}'", kernel_)), lane);
  }
  auto state = load_value<MessageState>(memory_, kMessageState);
  if (state.lost_calls == 0 && text.size() <= kMostPrintedBytes - state.printed_bytes) {
    store_bytes(memory_, kPrintedText + state.printed_bytes, std::as_bytes(std::span(text)));
    state.printed_bytes += text.size();
  } else {
    ++state.lost_calls;
  }
  store_value(memory_, kMessageState, state);
  return text.size();
}

std::string Hostcalls::take_printed_text(Waves others) {
  if (load_value<DoorbellSignal>(memory_, kDoorbell).rings == 0) return {};
  const auto state = load_value<MessageState>(memory_, kMessageState);
  std::string text(as_text(memory_.bytes(kPrintedText, state.printed_bytes)));
  if (state.lost_calls != 0)
    text += fmt::format("\ngcnsim: the launch printed {} MiB; {} later calls printed nothing\n",
                        kMostPrintedBytes >> 20, state.lost_calls);
  if (others == Waves::kRunning) {
    store_value(memory_, kMessageState, MessageState{state.pieces_made, state.first_free_piece});
  } else {
    memory_.refill(kBuffer, fill_hostcall_buffer);  // which also takes back the packets of waves that a fault cut short
  }
  return text;
}

}  // namespace gcnsim::frontend
