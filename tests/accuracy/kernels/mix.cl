// In each of PASSES, an item loads VALUES of TYPE, squares and adds STEPS times on each, and sums products of pairs.
// Its values lie a group apart, or with GRID_STRIDE a grid apart.
kernel void mix_work(global TYPE* data, TYPE seed) {
  const int stride = GRID_STRIDE ? get_global_size(0) : get_local_size(0);
  const int first = GRID_STRIDE ? get_global_id(0) : get_group_id(0) * stride * VALUES + get_local_id(0);
  const int pass_stride = get_global_size(0) * VALUES;

  for (int pass = 0; pass < PASSES; ++pass) {
    TYPE x[VALUES];
#pragma unroll
    for (int v = 0; v < VALUES; ++v) x[v] = data[first + v * stride + pass * pass_stride];
#pragma unroll 32
    for (int step = 0; step < STEPS; ++step) {
#pragma unroll
      for (int v = 0; v < VALUES; ++v) x[v] = x[v] * x[v] + seed;
    }
    TYPE total = 0;
#pragma unroll
    for (int v = 0; v < VALUES; v += 2) total += x[v] * x[v + 1];
    // Keeps the work alive; with these data, nothing is stored.
    if (total == (TYPE)-1) data[first] = total;
  }
}
