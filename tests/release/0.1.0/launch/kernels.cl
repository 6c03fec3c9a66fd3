#include "from_header.h"

typedef struct {
  char tag;
  int count;
  float weights[2];
} Settings;

// Its first work-item writes down everything that the launch gave it.
kernel void witness(global int* seen, int steps, float scale, int4 lanes, Settings settings, ushort bytes,
                    global const short* file, global const int* pattern, global const int* seeded,
                    global const int* unsized, global const int* whole, global int* part, global int* nothing,
                    local int* shared) {
  int total = 0;
  for (int step = 0; step < steps; ++step) total += pattern[step % 6];
  for (uint axis = 0; axis < 3; ++axis)
    if (get_global_id(axis) != get_global_offset(axis)) return;
  *seen++ = get_work_dim();
  *seen++ = get_global_offset(0);
  *seen++ = get_global_offset(1);
  *seen++ = __clang_major__;
  *seen++ = FROM_HEADER;
  *seen++ = DEFINED;
  *seen++ = SUM;
  *seen++ = total;
  *seen++ = scale * 100;
  *seen++ = lanes.w;
  *seen++ = settings.tag + settings.count * settings.weights[1];
  *seen++ = bytes;
  *seen++ = file[2];
  *seen++ = seeded[3];
  *seen++ = unsized[1000];
  *seen++ = whole[5];
  *seen++ = nothing == 0;
  part[1] = -1;
}

kernel void other(global int* seen) { *seen = -1; }
