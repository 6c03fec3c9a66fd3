#include "isa/memory/access_marks.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "isa/memory/address_space.h"

namespace gcnsim::isa {
namespace {

constexpr std::uint64_t kMarkedBytes = 64 * kPageBytes;

// Marks a random access, and returns its dwords.
std::set<std::uint64_t> mark_at_random(AccessMarks& marks, const Buffer& buffer, Intent intent, std::mt19937& random) {
  const std::uint32_t bytes = std::array{1, 2, 4, 12, 16}[random() % 5];
  const std::uint32_t first = random() % (3 * kPageBytes);
  VectorRegister distances{};
  for (int lane = 1; lane < kLanes; ++lane) {
    const std::uint32_t before = distances[lane - 1];
    distances[lane] = random() % 8 != 0 ? before + bytes * (random() % 2) : random() % (4 * kPageBytes);
  }
  marks.mark_each(buffer, buffer.address() + first, distances, bytes, intent);
  std::set<std::uint64_t> dwords;
  for (const std::uint32_t distance : distances)
    for (std::uint32_t byte = 0; byte < bytes; ++byte) dwords.insert((first + distance + byte) / 4);
  return dwords;
}

TEST(AccessMarks, ClashJustWhereAChangedDwordIsShared) {
  AddressSpace memory;
  const Buffer& buffer = *memory.buffer_near(memory.allocate({.name = "data", .bytes = kMarkedBytes}));
  AccessMarks::Common common{{&buffer}};
  std::mt19937 random(1);
  int clashes = 0;
  for (int round = 0; round < 900; ++round) {
    const auto mine = static_cast<Intent>(round % 3);
    const auto theirs = static_cast<Intent>(round / 3 % 3);
    AccessMarks one(common);
    AccessMarks other(common);
    AccessMarks both(common);
    const std::set<std::uint64_t> used = mark_at_random(one, buffer, mine, random);
    const bool share = std::ranges::any_of(mark_at_random(other, buffer, theirs, random),
                                           [&](std::uint64_t dword) { return used.contains(dword); });
    both.absorb(other);
    const bool expected = share && (mine != theirs || mine == Intent::kStore);
    ASSERT_EQ(one.clashes_with(other), expected) << round;
    ASSERT_EQ(both.clashes_with(one), expected) << round;
    clashes += expected ? 1 : 0;
  }
  EXPECT_GT(clashes, 50);
}

TEST(AccessMarks, ALoadFromAnUnwatchedBufferClashesWithAnyStoreToIt) {
  AddressSpace memory;
  const Buffer& buffer = *memory.buffer_near(memory.allocate({.name = "data", .bytes = kMarkedBytes}));
  AccessMarks::Common common;
  AccessMarks reader(common);
  AccessMarks writer(common);
  reader.mark(buffer, buffer.address(), 4, Intent::kLoad);
  writer.mark(buffer, buffer.address() + kPageBytes, 4, Intent::kStore);
  EXPECT_TRUE(reader.clashes_with(writer));
}

TEST(AccessMarks, RefuseAStoreToTheHostsOwnMemory) {
  std::array<std::byte, 64> host{};
  AddressSpace memory;
  const Buffer& buffer = *memory.buffer_near(memory.allocate({.name = "data", .bytes = 64, .borrowed = host.data()}));
  AccessMarks::Common common;
  EXPECT_THROW(AccessMarks(common).mark(buffer, buffer.address(), 4, Intent::kStore), NeedsOneThread);
}

TEST(Trials, UndoWhatAnInnerOneKeptWhateverThePagesHeld) {
  AddressSpace memory;
  const auto sevens = [](std::uint64_t, std::span<std::byte> bytes) { std::ranges::fill(bytes, std::byte{7}); };
  Buffer& buffer = *memory.buffer_near(memory.allocate({.name = "data", .bytes = kMarkedBytes, .filler = sevens}));
  const auto first_byte = [&](int page) { return buffer.host(buffer.address() + page * kPageBytes); };
  const auto store = [&](int page, int value) {
    buffer.touch(buffer.address() + page * kPageBytes, 1, Intent::kStore);
    *first_byte(page) = static_cast<std::byte>(value);
  };
  memory.bytes(buffer.address() + kPageBytes, 1)[0] = std::byte{1};
  store(2, 2);
  {
    const AddressSpace::Trial outer(memory);
    store(3, 3);
    AddressSpace::Trial inner(memory);
    for (int page = 0; page < 4; ++page) store(page, 9);
    inner.keep();
    EXPECT_EQ(*first_byte(0), std::byte{9});
  }
  for (const auto& [page, value] : {std::pair(0, 7), {1, 1}, {2, 2}, {3, 7}})
    EXPECT_EQ(std::to_integer<int>(*first_byte(page)), value) << page;
}

}  // namespace
}  // namespace gcnsim::isa
