#include "frontend/device/plugins.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <mutex>

#include "frontend/code_object/elf_file.h"
#include "frontend/support/files.h"
#include "frontend/support/place.h"
#include "frontend/support/strings.h"
#include "isa/error.h"
#include "sim/policies/catalogue.h"

namespace gcnsim::frontend {
namespace {

constexpr std::uint64_t kMaxPluginBytes = std::uint64_t{1} << 30;

struct Plugins {
  struct Loaded {
    Hash contents;
    std::string mistake;  // it cannot be unloaded, so it is refused again each time
  };

  std::mutex mutex;
  std::map<std::filesystem::path, Loaded> loaded;
  std::filesystem::path loading;
};

Plugins& plugins() {
  static Plugins& all = *new Plugins;
  return all;
}

void require_this_version(std::string contents) {
  if (!ElfFile::recognises(contents))
    throw InputError("it is not a shared library; 'gcnsim plugin new' writes a project that builds one");
  const ElfFile file(std::move(contents));
  const auto marks = std::ranges::find(file.sections(), ".gcnsim", &ElfFile::Section::name);
  if (marks == file.sections().end()) throw InputError("it was not built with gcnsim's headers, so it is no plug-in");
  for (const std::string_view version : split(marks->contents, std::string(1, '\0'))) {
    if (!version.empty() && version != GCNSIM_INTERFACE_VERSION)
      throw InputError(
          fmt::format("it was built for gcnsim {}, and this is {}; build it again", version, GCNSIM_INTERFACE_VERSION));
  }
}

// Python and the OpenCL loader open gcnsim privately, and a plug-in need not have been linked with it.
void offer_the_registry() {
  Dl_info library{};
  dladdr(sim::parameters().front().key.data(), &library);
  dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

// An exception cannot pass through the system's loader, which would stay locked.
[[noreturn]] void end_after_throwing_initialiser() {
  std::string cause = "it called std::terminate";
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    cause = error.what();
  } catch (...) {
    cause = "something that is not a std::exception";
  }
  fmt::print(stderr, "gcnsim: plug-in {} threw while it was loaded: {}\n", plugins().loading.string(), cause);
  std::_Exit(EXIT_FAILURE);
}

bool open_library(const std::filesystem::path& file) noexcept {
  plugins().loading = file;
  const std::terminate_handler usual = std::set_terminate(end_after_throwing_initialiser);
  // Through a pointer, since the compiler takes dlopen itself not to throw.
  void* (*volatile open)(const char*, int) = dlopen;
  const bool is_open = open(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) != nullptr;
  std::set_terminate(usual);
  return is_open;
}

void load(const std::filesystem::path& file, std::string contents) {
  const Hash hash = Hash().add(contents);
  auto& loaded = plugins().loaded;
  auto entry = std::ranges::find(loaded, hash, [](const auto& known) { return known.second.contents; });
  if (entry == loaded.end()) {
    if (loaded.contains(file)) throw InputError("it has changed since this process loaded it; start a new process");
    require_this_version(std::move(contents));
    offer_the_registry();
    const std::string mistake = sim::mistake_while([&] {
      if (!open_library(file)) throw InputError(dlerror());
    });
    entry = loaded.emplace(file, Plugins::Loaded{hash, mistake}).first;
  }
  if (!entry->second.mistake.empty()) throw InputError(entry->second.mistake);
}

}  // namespace

void load_plugin(const std::filesystem::path& file) {
  std::string contents = read_file(file, kMaxPluginBytes);
  const std::scoped_lock lock(plugins().mutex);
  at_place("plug-in " + file.string(), [&] { load(std::filesystem::canonical(file), std::move(contents)); });
}

std::map<std::filesystem::path, Hash> outside_code() {
  const std::scoped_lock lock(plugins().mutex);
  std::map<std::filesystem::path, Hash> files;
  for (const auto& [file, plugin] : plugins().loaded) files[file] = plugin.contents;
  for (const std::filesystem::path file : sim::files_with_policies())
    if (!files.contains(file)) files[std::filesystem::canonical(file)] = hash_file(file);
  return files;
}

}  // namespace gcnsim::frontend
