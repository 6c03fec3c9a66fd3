#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace gcnsim::frontend {

template <typename Result>
Result checked_system_call(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "a system call failed");
  return result;
}

// An open file, pipe or socket. All are opened close-on-exec, so that another thread's child cannot keep one open.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(checked_system_call(number)) {}
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }

  // Appends what can be read to `text`. Returns false at the end of the file.
  bool read_more(std::string& text) const {
    std::array<char, 1 << 16> block;
    const ssize_t count = checked_system_call(TEMP_FAILURE_RETRY(read(number_, block.data(), block.size())));
    text.append(block.data(), count);
    return count > 0;
  }

  void write_all(std::string_view bytes) const {
    while (!bytes.empty())
      bytes.remove_prefix(checked_system_call(TEMP_FAILURE_RETRY(write(number_, bytes.data(), bytes.size()))));
  }

 private:
  int number_;
};

// Reset an end to close it.
struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    checked_system_call(pipe2(ends.data(), O_CLOEXEC));
    reading.emplace(ends[0]);
    writing.emplace(ends[1]);
  }

  std::optional<Descriptor> reading;
  std::optional<Descriptor> writing;
};

}  // namespace gcnsim::frontend
