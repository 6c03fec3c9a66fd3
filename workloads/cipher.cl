// A block cipher with the rounds of table-driven AES: 16 look-ups a round in one 256-word table, whose
// rotations stand for the other three. The look-ups depend on the data, so they collide in the LDS banks.
#define ROUNDS 10

static uint column(local const uint* table, uint a, uint b, uint c, uint d) {
  return table[a & 255] ^ rotate(table[b >> 8 & 255], 8u) ^ rotate(table[c >> 16 & 255], 16u) ^
         rotate(table[d >> 24], 24u);
}

kernel void cipher(global const uint4* restrict plain, global uint4* restrict encrypted,
                   global const uint* restrict table, constant uint4* restrict round_keys) {
  local uint staged[256];
  for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) staged[i] = table[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  uint4 s = plain[get_global_id(0)] ^ round_keys[0];
  for (int round = 1; round <= ROUNDS; ++round) {
    s = round_keys[round] ^ (uint4)(column(staged, s.x, s.y, s.z, s.w), column(staged, s.y, s.z, s.w, s.x),
                                    column(staged, s.z, s.w, s.x, s.y), column(staged, s.w, s.x, s.y, s.z));
  }
  encrypted[get_global_id(0)] = s;
}
