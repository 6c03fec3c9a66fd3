typedef struct { char tag; long wide; short pair[2]; float scale; } Settings;
constant char text[] = TEXT;
kernel void blend(global int* out, global const int* whole, global const int* part, Settings settings,
                  float2 weights, global const uchar* own, global int* nothing, local int* shared) {
  size_t x = get_global_id(0), y = get_global_id(1), place = get_local_id(1) * 8 + get_local_id(0);
  shared[place] = whole[x] + part[y] * own[x + y];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(y - 1) * 16 + x - 2] = shared[15 - place] * (SUM) + text[x % sizeof text] + LETTER + (nothing == 0) +
      settings.tag + (settings.wide >> 33) + settings.pair[1] + (int)(settings.scale * weights.y);
}
