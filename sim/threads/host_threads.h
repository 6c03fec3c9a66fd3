#pragma once

#include <cstdint>
#include <functional>

// The host's threads. One pool serves the points of an experiment and the work inside each launch.
namespace gcnsim::sim {

// Those that this process may use.
int host_cores();
// More threads than cores only serve tests, so a number far past them is cut down.
int usable_threads(int wanted);

// Calls `work`, within which side_by_side() uses at most this many threads, even if the host has fewer cores.
void with_threads(int count, const std::function<void()>& work);

// What a thread does while it waits for the last of its tasks: nothing, or parts of their work.
enum class Idling : std::uint8_t { kWaits, kHelps };

// Calls `task` for each number below `count`, on this thread and on any that are idle. Throws what one of them throws,
// once all have returned.
void side_by_side(int count, const std::function<void(int)>& task, Idling idling = Idling::kWaits);

// Calls `task` once for each number below `tasks`, on up to `threads` threads. Each starts with the same ones every
// time, whose state it has in its cache, and then takes others' from the far end.
void share_out(int threads, int tasks, const std::function<void(int)>& task);

}  // namespace gcnsim::sim
