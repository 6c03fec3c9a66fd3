// One step of heat diffusion: a 7-point stencil on a volume of the grid's width and height, with insulated
// faces. Each work-item walks through the planes and keeps the three values of its own column in registers.
kernel void stencil(global const float* restrict heat, global float* restrict next, uint planes, float rate) {
  const uint x = get_global_id(0), y = get_global_id(1);
  const uint width = get_global_size(0), height = get_global_size(1), plane = width * height;
  const uint west = x > 0, east = x + 1 < width;
  const uint north = y > 0 ? width : 0, south = y + 1 < height ? width : 0;

  uint at = y * width + x;
  float centre = heat[at], below = centre;
  for (uint z = 0; z < planes; ++z, at += plane) {
    const float above = heat[z + 1 < planes ? at + plane : at];
    const float around = heat[at - west] + heat[at + east] + heat[at - north] + heat[at + south] + below + above;
    next[at] = centre + rate * (around - 6 * centre);
    below = centre;
    centre = above;
  }
}
