#include "tools/study/build_cache.h"

#include "frontend/launch/group_size.h"
#include "frontend/launch/input_file.h"
#include "frontend/support/binary.h"
#include "frontend/support/stopwatch.h"
#include "tools/study/study.h"

namespace gcnsim::tools {
namespace {

// Of all that a KernelBuilder reads, for a kernel that declares its parameters.
frontend::Hash builder_key(const frontend::LaunchSpec& spec, const isa::Target& target) {
  frontend::Hash key;
  key.add(spec.file.native()).add(spec.kernel).add(spec.compiler).add(target.name);
  for (const std::string& define : spec.defines) key.add("-D").add(define);
  for (const std::filesystem::path& folder : spec.includes) key.add("-I").add(folder.native());
  for (const std::string& option : spec.build_options) key.add(option);
  if (!frontend::source_language(spec.file)) return key;
  if (!spec.local) return key.add(frontend::bytes_of(*spec.global));
  return key.add(frontend::bytes_of(*spec.local)).add(frontend::has_partial_group(*spec.global, *spec.local) ? 1 : 0);
}

}  // namespace

template <typename Made, typename Make>
std::shared_future<Made> BuildCache::find_or_make(Shelf<Made>& shelf, const frontend::Hash& key, Make make) {
  constexpr std::size_t kCapacity = 4 * kBinariesInBatch;
  std::unique_lock lock(mutex_);
  if (const auto found = shelf.entries.find(key); found != shelf.entries.end()) return found->second;
  std::promise<Made> promise;
  std::shared_future<Made> made = shelf.entries[key] = promise.get_future().share();
  shelf.oldest_first.push_back(key);
  if (shelf.oldest_first.size() > kCapacity) {
    shelf.entries.erase(shelf.oldest_first.front());
    shelf.oldest_first.pop_front();
  }
  lock.unlock();
  try {
    promise.set_value(make());
  } catch (const InputError&) {
    promise.set_exception(std::current_exception());
  } catch (...) {
    // The host's failure says nothing of the next attempt.
    promise.set_exception(std::current_exception());
    lock.lock();
    shelf.entries.erase(key);
  }
  return made;
}

frontend::Build BuildCache::build(const frontend::LaunchSpec& spec, const isa::Target& target) {
  frontend::Hash key = builder_key(spec, target);
  if (frontend::source_language(spec.file)) return build_as(key, spec, target);

  frontend::LaunchSpec without_arguments = spec;
  without_arguments.args.clear();
  if (frontend::Build build = build_as(key, without_arguments, target); build.kernel.declares_parameters) return build;
  // Code without metadata takes its parameters and its LDS from the launch.
  for (const frontend::Assignment& arg : spec.args) key.add(arg.name).add(arg.value);
  return build_as(key.add(spec.dynamic_lds_bytes.value_or(-1)), spec, target);
}

frontend::Build BuildCache::build_as(const frontend::Hash& key, const frontend::LaunchSpec& spec,
                                     const isa::Target& target) {
  double seconds = 0;
  const auto timed = [&](auto make) {
    const frontend::Stopwatch stopwatch;
    auto made = make();
    seconds += stopwatch.seconds();
    return made;
  };
  const frontend::Budget budget = single_budget(spec);
  const auto open = [&] { return frontend::KernelBuilder(spec, target); };
  const auto compile = [&] {
    const auto opened = find_or_make(builders_, key, [&] { return timed(open); });
    const frontend::KernelBuilder& builder = opened.get();
    return timed([&] { return builder.build(budget); });
  };
  const frontend::Hash budgeted = frontend::Hash(key).add(budget.vgprs.value_or(0)).add(budget.sgprs.value_or(0));
  frontend::Build build = find_or_make(builds_, budgeted, compile).get();
  build.compile_seconds = seconds;
  return build;
}

}  // namespace gcnsim::tools
