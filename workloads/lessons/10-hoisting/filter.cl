// Each work-item looks up ten float4 coefficients in a table, and applies them to the first `filtered` of its
// samples.
// -D HOIST looks them up once, before the loop.
#define TAPS 10

__attribute__((amdgpu_flat_work_group_size(64, 512)))
kernel void filter(global const float4* table, global const float* in, global float* out, int samples, int filtered) {
  global const float4* row = table + get_local_id(0) % 64;
#ifdef HOIST
  float4 held[TAPS];
#pragma unroll
  for (int tap = 0; tap < TAPS; ++tap) held[tap] = row[tap * 64];
#define LOOK_UP(tap) held[tap]
#else
  // For all that the compiler knows, a store to `out` changes the table, so it cannot hoist these itself.
#define LOOK_UP(tap) row[tap * 64]
#endif
#pragma nounroll
  for (int sample = 0; sample < samples; ++sample) {
    const uint at = sample * get_global_size(0) + get_global_id(0);
    float x = in[at];
    if (sample < filtered) {
#pragma unroll
      for (int tap = 0; tap < TAPS; ++tap) {
        const float4 c = LOOK_UP(tap);
        x = mad(mad(mad(c.x, x, c.y), x, c.z), x, c.w);
      }
    }
    out[get_global_id(0)] += x;
  }
}
