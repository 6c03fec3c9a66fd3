#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "frontend/compiler/process.h"
#include "tests/frontend/compiler/recipe_test.h"

namespace gcnsim::frontend {
namespace {

std::atomic<int> signs_of_children = 0;

void reap_children(int /*signal*/) {
  ++signs_of_children;
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
}

// The process is that of an OpenCL program with ways of its own.
class HostWithChildren : public Recipe {
 protected:
  HostWithChildren() { sigaction(SIGCHLD, nullptr, &before_); }
  ~HostWithChildren() override { sigaction(SIGCHLD, &before_, nullptr); }

  static void handle_children(void (*handler)(int), int flags = 0) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = flags;
    sigaction(SIGCHLD, &action, nullptr);
  }

  void expect_builds_unseen() const {
    EXPECT_TRUE(run_process(Words{"true"}).succeeded);
    EXPECT_FALSE(run_process(Words{"false"}).succeeded);
    EXPECT_TRUE(run_process(Words{"sh", "-c", "kill $$"}).was_stopped);
    // The folder's name keeps it out of the cache, so that clang has its linker to wait for.
    const std::size_t value = std::hash<std::string>()(folder.path());
    const Finished finished =
        run_both_ways("kernel void k(global ulong* o) { o[0] = " + std::to_string(value) + "UL; }", {"global 1"});
    EXPECT_THAT(finished.launch->read<std::size_t>("o", 1), ElementsAre(value));
    EXPECT_EQ(signs_of_children, 0);
  }

 private:
  struct sigaction before_ = {};
};

TEST_F(HostWithChildren, MayIgnoreThem) {
  handle_children(SIG_IGN);
  expect_builds_unseen();
  handle_children(SIG_DFL, SA_NOCLDWAIT);
  EXPECT_TRUE(run_process(Words{"true"}).succeeded);
}

TEST_F(HostWithChildren, MayReapThemInAHandler) {
  handle_children(reap_children);
  expect_builds_unseen();
}

TEST_F(HostWithChildren, MayReapThemInAThread) {
  const std::jthread reaper([](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
      if (wait(nullptr) > 0) ++signs_of_children;
  });
  expect_builds_unseen();
}

}  // namespace
}  // namespace gcnsim::frontend
