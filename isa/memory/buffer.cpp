#include "isa/memory/buffer.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gcnsim::isa {

Buffer::Buffer(Position start, BufferRequest request)
    : start_(start),
      request_(std::move(request)),
      storage_(request_.borrowed != nullptr ? HostStorage({request_.borrowed, size()}) : HostStorage(size())) {
  if (contents() == Contents::kScratch) storage_.expect_dense_use();
}

std::span<std::byte> Buffer::page_bytes(std::uint64_t number) const {
  const std::span<std::byte> rest = storage_.bytes().subspan(number * kPageBytes);
  return rest.first(std::min(kPageBytes, rest.size()));
}

void Buffer::touch_pages(std::uint64_t first, std::uint64_t last, Intent intent) {
  for (std::uint64_t number = first; number <= last; ++number) {
    if (ready_for(intent).contains(number)) continue;
    const std::scoped_lock page_lock(page_mutexes_[number % page_mutexes_.size()]);
    if (!touched_.contains(number)) fill_page(number);
    if (intent == Intent::kLoad || written_.contains(number)) continue;
    if (!trials_.empty()) save_page(number);
    altered_.insert(number);
    written_.insert(number);
  }
}

void Buffer::fill_page(std::uint64_t number) {
  const std::uint64_t offset = number * kPageBytes;
  {
    const std::scoped_lock lock(mutex_);
    storage_.commit(offset);
  }
  if (request_.filler) request_.filler(offset, page_bytes(number));
  const std::scoped_lock lock(mutex_);
  touched_extent_ = std::max(touched_extent_, offset + page_bytes(number).size());
  touched_.insert(number);
}

void Buffer::save_page(std::uint64_t number) {
  SavedPage saved{number};
  if (altered_.contains(number) || request_.borrowed != nullptr)
    saved.bytes.assign(page_bytes(number).begin(), page_bytes(number).end());
  const std::scoped_lock lock(mutex_);
  trials_.back().saved_pages.push_back(std::move(saved));
}

void Buffer::recall(const SavedPage& saved, std::span<std::byte> bytes) const {
  if (!saved.bytes.empty()) {
    std::ranges::copy(saved.bytes, bytes.begin());
    return;
  }
  std::ranges::fill(bytes, std::byte{0});
  if (request_.filler) request_.filler(saved.number * kPageBytes, bytes);
}

std::span<std::byte> Buffer::lend(Address first, std::uint64_t bytes) {
  if (bytes == 0) return {host(first), bytes};
  touch(first, bytes, Intent::kLoad);
  for (std::uint64_t number = page(first); number <= page(first + bytes - 1); ++number)
    if (!altered_.contains(number)) altered_.insert(number);
  return {host(first), bytes};
}

std::span<std::byte> Buffer::padding(Address first, std::uint32_t bytes) {
  std::call_once(padding_made_, [this] {
    padding_.resize(kPageBytes);
    for (Trial& trial : trials_) trial.original_padding = padding_;
  });
  return std::span(padding_).subspan(first - address() - size(), bytes);
}

// Marks every page as unwritten, so that the first store to each goes through touch_pages(), which saves it.
void Buffer::begin_trial() { trials_.push_back({std::exchange(written_, no_pages()), padding_}); }

void Buffer::undo_trial() {
  Trial& trial = trials_.back();
  for (const SavedPage& saved : trial.saved_pages) recall(saved, page_bytes(saved.number));
  padding_ = std::move(trial.original_padding);
  written_ = std::move(trial.written_before);
  trials_.pop_back();
}

void Buffer::keep_trial() {
  Trial kept = std::move(trials_.back());
  trials_.pop_back();
  written_ = std::move(kept.written_before);
  for (SavedPage& saved : kept.saved_pages) {
    if (written_.contains(saved.number)) continue;
    written_.insert(saved.number);
    if (!trials_.empty()) trials_.back().saved_pages.push_back(std::move(saved));
  }
}

bool Buffer::changed_on_trial() const {
  if (padding_ != trials_.back().original_padding) return true;
  return std::ranges::any_of(trials_.back().saved_pages, [&](const SavedPage& saved) {
    const std::span<const std::byte> now = page_bytes(saved.number);
    std::vector<std::byte> original(now.size());
    recall(saved, original);
    return std::memcmp(original.data(), now.data(), now.size()) != 0;
  });
}

void Buffer::for_each_written_page(const PageVisitor& visit) const {
  for (std::uint64_t number = 0; number * kPageBytes < touched_extent_; ++number) {
    if (written_.contains(number)) visit(number * kPageBytes, page_bytes(number));
  }
}

}  // namespace gcnsim::isa
