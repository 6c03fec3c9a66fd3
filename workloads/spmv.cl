// y = A * x in double precision, for a square banded matrix in ELLPACK form with a row for each work-item.
// Entry e of a row lies offsets[e] % BAND columns right of the diagonal, and x is BAND longer than y. Each
// gather waits for the load before it, so the kernel lives on occupancy.
#define BAND 1024

kernel void spmv(global const double* restrict values, global const uint* restrict offsets,
                 global const double* restrict x, global double* restrict y, uint row_entries) {
  const uint row = get_global_id(0), rows = get_global_size(0);
  double sum = 0;
  for (uint entry = 0; entry < row_entries; ++entry) {
    const uint at = entry * rows + row;
    sum += values[at] * x[row + offsets[at] % BAND];
  }
  y[row] = sum;
}
