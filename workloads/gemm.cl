// C = A * B in single precision, all row-major. Each work-item keeps TILE x TILE outputs in registers, so C has
// TILE times the grid's rows and columns. `n` is the inner dimension, a multiple of DEPTH.
#ifndef TILE
#define TILE 8  // or 4
#endif
#define SIDE (16 * TILE)     // a group's tile of C
#define DEPTH (1024 / SIDE)  // the slice of the inner dimension in LDS: a float4 of A and of B for each item

__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void gemm(global const float4* restrict a, global const float4* restrict b, global float4* restrict c, uint n) {
  local float4 a_tile[DEPTH][SIDE / 4];  // transposed, so that one read brings four rows
  local float4 b_tile[DEPTH][SIDE / 4];

  const uint x = get_local_id(0), y = get_local_id(1), item = y * 16 + x;
  const uint a_row = item / (DEPTH / 4), a_column = item % (DEPTH / 4);
  const uint b_row = item / (SIDE / 4), b_column = item % (SIDE / 4);
  const uint pitch = get_global_size(0) * (TILE / 4);  // of B and C, in float4s
  const uint top = get_group_id(1) * SIDE, left = get_group_id(0) * (SIDE / 4);
  a += (top + a_row) * (n / 4) + a_column;
  b += b_row * pitch + left + b_column;

  float4 sum[TILE][TILE / 4] = {};
  float4 a_next = *a, b_next = *b;
  for (uint k = DEPTH; k <= n; k += DEPTH) {
#pragma unroll
    for (int i = 0; i < 4; ++i) ((local float*)a_tile[a_column * 4 + i])[a_row] = a_next[i];
    b_tile[b_row][b_column] = b_next;
    barrier(CLK_LOCAL_MEM_FENCE);

    // The next slice arrives while this one is multiplied.
    if (k < n) {
      a_next = *(a += DEPTH / 4);
      b_next = *(b += DEPTH * pitch);
    }
    // An item's outputs are 4x4 blocks, 64 apart, so neighbours read neighbouring banks.
#pragma unroll
    for (int d = 0; d < DEPTH; ++d) {
#pragma unroll
      for (int i = 0; i < TILE; ++i) {
        const float4 rows = a_tile[d][i / 4 * 16 + y];
#pragma unroll
        for (int j = 0; j < TILE / 4; ++j) sum[i][j] = mad(rows[i % 4], b_tile[d][j * 16 + x], sum[i][j]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int i = 0; i < TILE; ++i) {
#pragma unroll
    for (int j = 0; j < TILE / 4; ++j) c[(top + i / 4 * 64 + y * 4 + i % 4) * pitch + left + j * 16 + x] = sum[i][j];
  }
}
