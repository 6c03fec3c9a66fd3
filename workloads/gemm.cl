// C = A * B in single precision, all row-major. Each work-item keeps 8x8 outputs in registers, so C has eight
// times the grid's rows and columns. `n` is the inner dimension, a multiple of DEPTH.
#define SIDE 128  // a group's tile of C
#define DEPTH 8   // the slice of the inner dimension that is staged in LDS

__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void gemm(global const float4* restrict a, global const float4* restrict b, global float4* restrict c, uint n) {
  local float4 a_tile[DEPTH][SIDE / 4];  // transposed, so that one read brings four rows
  local float4 b_tile[DEPTH][SIDE / 4];

  const uint x = get_local_id(0), y = get_local_id(1), item = y * 16 + x;
  const uint pitch = get_global_size(0) * 2;  // of B and C, in float4s
  const uint top = get_group_id(1) * SIDE, left = get_group_id(0) * (SIDE / 4);
  a += (top + item / 2) * (n / 4) + item % 2;
  b += item / 32 * pitch + left + item % 32;

  float4 sum[8][2] = {};
  float4 a_next = *a, b_next = *b;
  for (uint k = DEPTH; k <= n; k += DEPTH) {
    local float* a_column = (local float*)a_tile[item % 2 * 4] + item / 2;
#pragma unroll
    for (int i = 0; i < 4; ++i) a_column[i * SIDE] = a_next[i];
    b_tile[item / 32][item % 32] = b_next;
    barrier(CLK_LOCAL_MEM_FENCE);

    // The next slice arrives while this one is multiplied.
    if (k < n) {
      a_next = *(a += DEPTH / 4);
      b_next = *(b += DEPTH * pitch);
    }
#pragma unroll
    for (int d = 0; d < DEPTH; ++d) {
      // An item's outputs are four 4x4 blocks, half a tile apart, so neighbours read neighbouring banks.
      const float8 rows = (float8)(a_tile[d][y], a_tile[d][y + 16]);
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        sum[i][0] = mad(rows[i], b_tile[d][x], sum[i][0]);
        sum[i][1] = mad(rows[i], b_tile[d][x + 16], sum[i][1]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const uint at = (top + i / 4 * 64 + y * 4 + i % 4) * pitch + left + x;
    c[at] = sum[i][0];
    c[at + 16] = sum[i][1];
  }
}
