// Loads a value, works on it for a while, and repeats. Each load needs the result before it, so a wave cannot
// overlap its own two phases.
kernel void phases(global const uint* in, global float* out, int rounds) {
  float x = 0;
#pragma nounroll
  for (int round = 0; round < rounds; ++round) {
    x = in[round * get_global_size(0) + get_global_id(0) + (x > 1e30f)] / 256.0f;
#pragma unroll
    for (int step = 0; step < 64; ++step) x = mad(x, x, -1.0f);
  }
  out[get_global_id(0)] = x;
}
