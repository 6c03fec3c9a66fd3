// Escape times of the Mandelbrot set, in square pixels of side `step` from the corner (-2, -1.25). Lanes leave
// the loop at different times, and groups differ widely in length.
#pragma OPENCL FP_CONTRACT OFF  // the iteration is chaotic, so every device must round alike

kernel void mandelbrot(global uint* restrict times, float step, uint limit) {
  const uint column = get_global_id(0), row = get_global_id(1);
  const float2 c = (float2)(column * step - 2, row * step - 1.25f);
  float2 z = 0;
  uint time = 0;
  for (; time < limit && z.x * z.x + z.y * z.y <= 4; ++time) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  times[row * get_global_size(0) + column] = time;
}
