// y = matrix * x, row-major. A wave strides along each row, and then adds up its lanes' sums in LDS.
// The grid is 64 by the number of rows, and `columns` is a multiple of 4.
__attribute__((reqd_work_group_size(64, 4, 1)))
kernel void matvec(global const float4* restrict matrix, global const float4* restrict x, global float* restrict y,
                   uint columns) {
  local float partial[4][64];

  const uint lane = get_local_id(0), row = get_global_id(1);
  matrix += row * (columns / 4);
  float4 sum = 0;
  for (uint i = lane; i < columns / 4; i += 64) sum += matrix[i] * x[i];

  local float* sums = partial[get_local_id(1)];
  sums[lane] = (sum.x + sum.y) + (sum.z + sum.w);
  for (uint half_width = 32; half_width > 0; half_width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < half_width) sums[lane] += sums[lane + half_width];
  }
  if (lane == 0) y[row] = sums[0];
}
