// Arithmetic alone. Each step needs the one before, which costs nothing on GCN.
kernel void arithmetic(global const uint* in, global uint* out) {
  float x = get_global_id(0);
#pragma unroll 16
  for (int step = 0; step < 1024; ++step) x = mad(x, x, -1.0f);
  out[get_global_id(0)] = as_uint(x);
}

// Each load gives the address of the next, and none is in a cache. A wave's lanes stay together in one cache line,
// so there is bandwidth to spare.
kernel void chase(global const uint* in, global uint* out) {
  const uint wave = get_global_id(0) / 64, waves = get_global_size(0) / 64;
  uint link = 0;
  for (uint step = 0; step < 32; ++step) link = in[(step * waves + wave) * 16 + (link + get_local_id(0)) % 16];
  out[get_global_id(0)] = link;
}
