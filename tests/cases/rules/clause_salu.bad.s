; target: gfx1030
  s_clause 2
  global_load_dword v1, v0, s[0:1]
  s_mov_b32 s8, 0  ; <- hazard
  global_load_dword v2, v0, s[2:3]
  s_endpgm
