// Each step loads a value that the last one chose, and then computes for a while.
kernel void chase(global const uint* table, global uint* out, int steps) {
  uint value = get_global_id(0);
  for (int step = 0; step < steps; ++step) {
    value += table[(value >> 8) % 4096];
    for (int round = 0; round < 8; ++round) value = rotate(value, 7u) ^ (value + step);
  }
  out[get_global_id(0)] = value;
}
