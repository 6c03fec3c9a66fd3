// Two mixes of instructions, in assembly so that each has exactly the length that it should.
// An instruction takes 4 bytes, or 8 with three operands or a constant that has no short form.
#define SHORT_VECTOR "v_mac_f32_e32 %0, 0.5, %0\n"
#define LONG_VECTOR "v_mad_f32 %0, %0, 0.5, 1.0\n"
#define SHORT_SCALAR "s_xor_b32 %1, %1, 1\n"
#define LONG_SCALAR "s_xor_b32 %1, %1, 0x12345678\n"

// 1,024 times the mix, in a loop that fits in the instruction cache.
#define RUN(mix)                                                                                               \
  float x = get_global_id(0);                                                                                  \
  uint bits = 0;                                                                                               \
  _Pragma("nounroll") for (int lap = 0; lap < 8; ++lap)                                                       \
    __asm volatile(".rept 128\n" mix ".endr" : "+v"(x), "+s"(bits) : : "scc");                                 \
  out[get_global_id(0)] = x + bits

kernel void short_mix(global float* out) { RUN(SHORT_VECTOR SHORT_VECTOR SHORT_VECTOR SHORT_VECTOR SHORT_SCALAR); }

kernel void long_mix(global float* out) {
  RUN(LONG_VECTOR LONG_SCALAR LONG_VECTOR LONG_SCALAR LONG_VECTOR LONG_SCALAR LONG_VECTOR);
}
