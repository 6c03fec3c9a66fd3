kernel void arithmetic(global float* out) {
  float x = get_global_id(0);
#pragma unroll 16
  for (int step = 0; step < 1024; ++step) x = mad(x, x, -1.0f);
  out[get_global_id(0)] = x;
}

// Each lane sums every other dword of a window that starts a cache line after its neighbour's. It all stays in L1.
kernel void gather(global const uint* in, global uint* out) {
  global const uint* window = in + get_global_id(0) * 16;
  uint sum = 0;
#pragma unroll 16
  for (int step = 0; step < 1024; ++step) sum += window[2 * step];
  out[get_global_id(0)] = sum;
}
