; target: gfx1100
  s_clause 1
  global_load_b32 v1, v0, s[0:1]
  global_store_b32 v0, v2, s[2:3]  ; <- hazard
  s_endpgm
