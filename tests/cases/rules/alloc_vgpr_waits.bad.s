; target: gfx1200
  global_load_b32 v0, v1, s[0:1]
  v_mov_b32 v2, v0  ; <- hazard
  s_endpgm
