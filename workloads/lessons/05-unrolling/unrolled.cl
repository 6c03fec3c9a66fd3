// 262,144 multiply-adds of 4 bytes each, in a loop whose body has UNROLL of them.
// They are in assembly so that the compiler cannot change the mix.
#define TEXT(x) #x
#define REPEATED(count, code) ".rept " TEXT(count) "\n" code "\n.endr"

kernel void unrolled(global float* out) {
  float x = get_global_id(0);
#pragma nounroll
  for (int done = 0; done < 262144; done += UNROLL) __asm volatile(REPEATED(UNROLL, "v_mac_f32_e32 %0, 0.5, %0") : "+v"(x));
  out[get_global_id(0)] = x;
}
