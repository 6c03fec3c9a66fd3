// Neighbouring lanes read LDS `stride` dwords apart.
kernel void banks(global uint* out, uint stride) {
  local volatile uint tile[2112];
  const uint at = get_local_id(0) % 64 * stride;
  tile[at] = at;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sum = 0;
#pragma unroll 32
  for (int step = 0; step < 256; ++step) sum += tile[at];
  out[get_global_id(0)] = sum;
}

// Neighbouring lanes read memory `stride` dwords apart.
kernel void loads(global const uint* restrict in, global uint* restrict out, uint stride) {
  uint sum = 0;
  for (uint step = 0; step < 32; ++step) sum += in[(step * get_global_size(0) + get_global_id(0)) * stride];
  out[get_global_id(0)] = sum;
}

// Every work-item takes one of four paths of equal length. `run` neighbours take the same one.
#define PATH(constant) _Pragma("unroll") for (int step = 0; step < 256; ++step) x = mad(x, x, constant)

kernel void branches(global float* out, uint run) {
  float x = get_global_id(0);
  switch (get_global_id(0) / run % 4) {
    case 0: PATH(-1.0f); break;
    case 1: PATH(-2.0f); break;
    case 2: PATH(-0.5f); break;
    default: PATH(-4.0f);
  }
  out[get_global_id(0)] = x;
}
