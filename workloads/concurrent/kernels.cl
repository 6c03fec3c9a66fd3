// Bound by the vector ALU.
kernel void compute(global float* out, int steps) {
  float x = get_global_id(0), y = 1;
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
    x = x * 0.999f + y;
    y = y * 0.5f + x;
  }
  out[get_global_id(0)] = x + y;
}

// Bound by DRAM.
kernel void stream(global const float4* in, global float4* out, int steps) {
  float4 sum = 0;
#pragma unroll 4
  for (int step = 0; step < steps; ++step) sum += in[step * get_global_size(0) + get_global_id(0)];
  out[get_global_id(0)] = sum;
}
