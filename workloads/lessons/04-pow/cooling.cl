// Each work-item cools sixteen boxes. In a step, each of a box's three sides loses (side * heat) to the power `law`.
// -D HOIST raises the sides to that power before the loop. -D POW=native_powr uses the hardware's exp and log.
#ifndef POW
#define POW pow
#endif

__attribute__((flatten))  // as a call, pow would not keep to a register budget
kernel void cool(global const float16* restrict sizes, global float16* restrict heats, float exponent, int steps) {
  const float16 law = exponent;
  const float16 width = 1 + sizes[get_global_id(0)], height = 2 * width, depth = 3 * width;
  float16 heat = 1 + heats[get_global_id(0)];
#ifdef HOIST
  const float16 shape = POW(width, law) + POW(height, law) + POW(depth, law);
#endif
#pragma nounroll
  for (int step = 0; step < steps; ++step) {
#ifdef HOIST
    heat -= 0.001f * shape * POW(heat, law);
#else
    heat -= 0.001f * (POW(width * heat, law) + POW(height * heat, law) + POW(depth * heat, law));
#endif
  }
  heats[get_global_id(0)] = heat;
}
