// Each work-item follows a chain of loads, so only more waves make it faster. Groups take from one to `spread` times
// `steps` steps.
kernel void chase(global const uint* next, global uint* out, int steps, int spread) {
  uint at = get_global_id(0) % 4096;
  const int own = steps * (1 + (get_group_id(0) * 2654435761u >> 16) % spread);
  for (int step = 0; step < own; ++step) at = next[at];
  out[get_global_id(0)] = at;
}
