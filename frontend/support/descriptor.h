#pragma once

#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>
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

  // False at the end.
  bool read_more(std::string& text) const {
    std::array<char, 1 << 16> block;
    const ssize_t count = checked_system_call(TEMP_FAILURE_RETRY(read(number_, block.data(), block.size())));
    text.append(block.data(), count);
    return count > 0;
  }

 private:
  int number_;
};

}  // namespace gcnsim::frontend
