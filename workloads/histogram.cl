// Counts the bytes of `n` words into 256 bins, which start at zero. Each group counts in LDS, and adds to the
// global bins once.
kernel void histogram(global const uint* restrict words, global uint* restrict bins, uint n) {
  local uint counts[256];
  for (uint bin = get_local_id(0); bin < 256; bin += get_local_size(0)) counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
    const uint word = words[i];
    for (int shift = 0; shift < 32; shift += 8) atomic_inc(&counts[word >> shift & 255]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = get_local_id(0); bin < 256; bin += get_local_size(0)) atomic_add(&bins[bin], counts[bin]);
}
