// The gravitational pull on each body from the first `sources` bodies, a multiple of TILE. A body is
// (x, y, z, mass). `softening` is added to the squared distance, so a body exerts no force on itself.
#define TILE 128

__attribute__((reqd_work_group_size(TILE, 1, 1)))
kernel void nbody(global const float4* restrict bodies, global float4* restrict accelerations, uint sources,
                  float softening) {
  local float4 tile[TILE];

  const float3 position = bodies[get_global_id(0)].xyz;
  float3 pull = 0;
  for (uint first = 0; first < sources; first += TILE) {
    tile[get_local_id(0)] = bodies[first + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
    for (int i = 0; i < TILE; ++i) {
      const float3 r = tile[i].xyz - position;
      const float inverse = native_rsqrt(softening + r.x * r.x + r.y * r.y + r.z * r.z);
      pull += r * (tile[i].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[get_global_id(0)] = (float4)(pull, 0);
}
