kernel void scale(global const int* in, global int* out, int factor) {
  out[get_global_id(0)] = in[get_global_id(0)] * factor + BIAS;
}
