// Transposes a matrix through 32x32 tiles in LDS, so that reads and writes are both coalesced. Each work-item
// moves four elements: the matrix has the grid's columns and four times its rows.
#define SIDE 32

__attribute__((reqd_work_group_size(SIDE, 8, 1)))
kernel void transpose(global const float* restrict matrix, global float* restrict transposed) {
  local float tile[SIDE][SIDE + 1];  // the spare column spreads a column over all banks

  const uint columns = get_global_size(0), rows = get_global_size(1) * 4;
  const uint x = get_local_id(0), y = get_local_id(1);
  const uint left = get_group_id(0) * SIDE, top = get_group_id(1) * SIDE;
  for (uint i = 0; i < SIDE; i += 8) tile[y + i][x] = matrix[(top + y + i) * columns + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = 0; i < SIDE; i += 8) transposed[(left + y + i) * rows + top + x] = tile[x][y + i];
}
