// Kernels that each have one bottleneck. Try `gcnsim run latency.toml --what-if`.

// Nothing but multiply-adds. It serves for too_few_groups.toml as well.
kernel void alu(global float* out, int steps) {
  float x = get_global_id(0);
#pragma unroll 32
  for (int i = 0; i < steps; ++i) x = x * x + 0.5f;
  out[get_global_id(0)] = x;
}

// Each load's address needs the one before it. A wave's lanes share a cache line, so few bytes move.
kernel void latency(global const uint* next, global uint* out, int steps) {
  uint at = get_group_id(0) * 4099;
  for (int i = 0; i < steps; ++i) at = next[(at * 16 + get_local_id(0) % 16) % (1 << 22)] % 2 + at + 8191;
  out[get_global_id(0)] = at;
}

kernel void bandwidth(global const float4* in, global float4* out) { out[get_global_id(0)] = in[get_global_id(0)]; }

// With a stride of 32, every lane reads the same bank.
kernel void lds(global float* out, int stride, int steps) {
  local float table[4096];
  const int item = get_local_id(0);
  for (int i = item; i < 4096; i += get_local_size(0)) table[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int i = 0; i < steps; ++i) sum += table[(item * stride + i) % 4096];
  out[get_global_id(0)] = sum;
}

// 64 KiB of straight code.
kernel void fetch(global float* out) {
  float x = get_global_id(0);
#pragma unroll
  for (int i = 0; i < 8192; ++i) x = x * x + 0.5f;
  out[get_global_id(0)] = x;
}

// 64 values stay live, which its launch file's budget of 32 registers cannot hold.
kernel void spills(global float* out, int steps) {
  float values[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) values[i] = get_global_id(0) + i;
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < 64; ++i) values[i] = values[i] * values[(i + 7) % 64] + 1;
  }
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 64; ++i) sum += values[i];
  out[get_global_id(0)] = sum;
}

// The waves of a group take turns to work, while the rest wait.
kernel void barriers(global float* out,
                                                                      int steps) {
  float x = get_global_id(0);
  for (int turn = 0; turn < steps; ++turn) {
    if (get_local_id(0) / 64 == turn % 4) {
#pragma unroll
      for (int i = 0; i < 128; ++i) x = x * x + 0.5f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = x;
}
