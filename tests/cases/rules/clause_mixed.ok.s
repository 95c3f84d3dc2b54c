; target: gfx1100
  global_load_b32 v1, v0, s[0:1]
  global_store_b32 v0, v2, s[2:3]
  s_endpgm
