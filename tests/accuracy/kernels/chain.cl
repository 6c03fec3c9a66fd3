// One wave's straight line of loads, STRIDE bytes apart, each of which waits for the one before. The warming loads
// first bring the same lines into L2, and push the first of them out of L1 again. For gfx8.
#define TEXT(number) #number
#define CHAIN(count, stride)                      \
  __asm__ volatile("v_mov_b32 v1, %0\n"           \
                   "v_mov_b32 v2, %1\n"           \
                   "v_mov_b32 v3, " TEXT(stride) "\n" \
                   ".rept " TEXT(count) "\n"      \
                   "flat_load_dword v0, v[1:2]\n" \
                   "v_add_u32 v1, vcc, v1, v3\n"  \
                   "v_addc_u32 v2, vcc, 0, v2, vcc\n" \
                   "s_waitcnt vmcnt(0)\n"         \
                   ".endr" ::"s"(address.x), "s"(address.y) : "v0", "v1", "v2", "v3", "vcc")

kernel void chain(global const uint* data) {
  const uint2 address = as_uint2((ulong)data);
  CHAIN(WARMING_LOADS, STRIDE);
  CHAIN(LOADS, STRIDE);
}
