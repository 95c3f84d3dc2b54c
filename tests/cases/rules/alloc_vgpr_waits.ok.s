; target: gfx1200
  global_load_b32 v0, v1, s[0:1]
  s_alloc_vgpr 32
  v_mov_b32 v2, v0
  s_endpgm
