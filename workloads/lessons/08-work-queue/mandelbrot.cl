// Threads take pixels from a counter until none is left. The picture lies inside the set, so every pixel takes
// `iterations` steps and no lane idles while its neighbours work.
#ifndef UNROLL
#define UNROLL 16
#endif

kernel void mandelbrot(global uint* next_pixel, global uint* picture, uint pixels, uint iterations) {
  for (uint pixel = atomic_inc(next_pixel); pixel < pixels; pixel = atomic_inc(next_pixel)) {
    const float2 c = (float2)(pixel % 64, pixel / 64) / 2048;
    float2 z = 0;
    uint steps = 0;
    do {
#pragma unroll
      for (int i = 0; i < UNROLL; ++i) z = (float2)(mad(z.x, z.x, mad(-z.y, z.y, c.x)), mad(z.x + z.x, z.y, c.y));
      steps += UNROLL;
    } while (steps < iterations && mad(z.x, z.x, z.y * z.y) < 4);
    picture[pixel] = steps;
  }
}
