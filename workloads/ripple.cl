// A ripple that fades by a power law, on 16 samples at once. The library's full-precision pow and sin become
// thousands of instructions with many live values, which strains the registers and the instruction cache.
__attribute__((flatten))  // as a call, pow would not keep to a small register budget
kernel void ripple(global const float16* restrict radii, global float16* restrict heights, float frequency,
                   float decay) {
  const float16 radius = fabs(radii[get_global_id(0)]);
  heights[get_global_id(0)] = sin(frequency * radius) * pow(1 + radius, (float16)(-decay));
}
