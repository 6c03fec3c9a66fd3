#include "frontend/runtime/session/report.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <random>

#include "frontend/support/binary.h"

namespace gcnsim::frontend {

namespace {

static_assert(std::is_trivially_copyable_v<Report::Figures>);

constexpr std::size_t kMaxReportBytes = 16384;
// The socket is named by only the address's start, as anyone can list sockets. The whole is each report's password.
constexpr std::size_t kSocketNameLetters = 23;

std::string random_mailbox_address() {
  std::random_device random;
  return fmt::format("gcnsim-{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// A leading zero byte makes it an abstract socket, which has no file.
sockaddr_un mailbox_socket_name(const std::string& address) {
  sockaddr_un name{.sun_family = AF_UNIX};
  address.copy(name.sun_path + 1, kSocketNameLetters);
  return name;
}

int open_datagram_socket() { return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0); }

}  // namespace

void send_report(const std::string& mailbox, const Report& report) {
  if (mailbox.empty()) return;
  const std::string message = mailbox + bytes_of(report.figures) + report.kernel + '\0' + report.text;
  const sockaddr_un name = mailbox_socket_name(mailbox);
  // Opens a socket for each report, since the program could close one that stayed open, or reuse its number.
  const Descriptor sender(open_datagram_socket());
  TEMP_FAILURE_RETRY(sendto(sender.number(), message.data(), std::min(message.size(), kMaxReportBytes), MSG_NOSIGNAL,
                            reinterpret_cast<const sockaddr*>(&name), sizeof name));
}

Mailbox::Mailbox() : address_(random_mailbox_address()), socket_(open_datagram_socket()) {
  const sockaddr_un name = mailbox_socket_name(address_);
  checked_system_call(bind(socket_.number(), reinterpret_cast<const sockaddr*>(&name), sizeof name));
}

std::optional<Report> Mailbox::receive() const {
  const std::size_t text_start = address_.size() + sizeof(Report::Figures);
  std::array<char, kMaxReportBytes> block;
  for (ssize_t size = 0; (size = recv(socket_.number(), block.data(), block.size(), MSG_DONTWAIT)) >= 0;) {
    const std::string_view message(block.data(), size);
    const std::size_t name_end = message.find('\0', text_start);
    if (!message.starts_with(address_) || name_end == message.npos) continue;
    return Report{read_at<Report::Figures>(message, address_.size()),
                  std::string(message.substr(text_start, name_end - text_start)),
                  std::string(message.substr(name_end + 1))};
  }
  return std::nullopt;
}

}  // namespace gcnsim::frontend
