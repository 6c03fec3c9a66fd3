// Adds up `n` values, leaving one sum for each group. Work-items stride over the whole input, and then
// combine their sums in a tree. The group's size is a power of two, and `partial` holds a float for each item.
kernel void reduction(global const float* restrict values, global float* restrict sums, local float* partial, uint n) {
  float sum = 0;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += values[i];

  const uint item = get_local_id(0);
  partial[item] = sum;
  for (uint half_width = get_local_size(0) / 2; half_width > 0; half_width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < half_width) partial[item] += partial[item + half_width];
  }
  if (item == 0) sums[get_group_id(0)] = partial[0];
}
