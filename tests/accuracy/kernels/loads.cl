// Each item sums 256 loads of WIDTH dwords from a few KiB, through a buffer resource as a graphics shader does. By
// PATTERN, a wave's lanes read one element, neighbouring ones, or ones scattered over 16. A RAW buffer holds integers
// and takes byte addresses; any other holds floats and takes indexes.
#define UNIFORM 0
#define LINEAR get_local_id(0)
#define RANDOM (get_local_id(0) * 3 % 16)

#if WIDTH == 1
typedef uint Dwords;
#define SUFFIX "i32"
#else
typedef uint Dwords __attribute__((ext_vector_type(WIDTH)));
#define TEXT(number) #number
#define VECTOR_SUFFIX(width) "v" TEXT(width) "i32"
#define SUFFIX VECTOR_SUFFIX(WIDTH)
#endif

Dwords vector_load(uint4 resource, uint offset, uint scalar_offset, uint flags)
    __asm("llvm.amdgcn.raw.buffer.load." SUFFIX);
Dwords scalar_load(uint4 resource, uint offset, uint flags) __asm("llvm.amdgcn.s.buffer.load." SUFFIX);

kernel void loads(global const uint* data, global float* results, uint start, uint zero) {
  const uint kBytes = 16384, kDwordFormat = 0x27fac, kElementBytes = 4 * WIDTH;
  const uint4 resource = (uint4)(as_uint2((ulong)data), kBytes, kDwordFormat);
  const uint first = PATTERN;
  float sums[WIDTH] = {};
#pragma unroll 1
  for (uint i = 0; i < 256; ++i) {
    // The unknown zero keeps the compiler from joining neighbouring loads.
    const uint offset = RAW ? (start + (first + i) * kElementBytes) | zero : ((first + i) | zero) * kElementBytes;
    const Dwords loaded =
        __builtin_constant_p(first) ? scalar_load(resource, offset, 0) : vector_load(resource, offset, 0, 0);
#pragma unroll
    for (int d = 0; d < WIDTH; ++d) {
      const uint dword = ((const uint*)&loaded)[d];
      sums[d] += RAW ? (float)dword : as_float(dword);
    }
  }
#pragma unroll
  for (int d = 0; d < WIDTH; ++d) results[d] = sums[d];
}
