// A finite impulse response filter: filtered[i] = sum of taps[t] * signal[i + t]. Each work-item makes 16
// outputs from a window that slides through its registers. `tap_count` is a multiple of 16, and the signal
// is that much longer than the output.
kernel void fir(global const float16* restrict signal, constant float16* restrict taps,
                global float16* restrict filtered, uint tap_count) {
  const uint item = get_global_id(0);
  float16 sum = 0;
  float16 low = signal[item];
  for (uint block = 0; block < tap_count / 16; ++block) {
    const float16 high = signal[item + block + 1];
    const float16 weights = taps[block];
#pragma unroll
    for (int t = 0; t < 16; ++t) {
#pragma unroll
      for (int i = 0; i < 16; ++i) sum[i] += weights[t] * (i + t < 16 ? low[i + t] : high[i + t - 16]);
    }
    low = high;
  }
  filtered[item] = sum;
}
