; target: gfx1200
  global_load_b32 v0, v1, s[0:1] scope:SCOPE_DEV
  global_inv scope:SCOPE_DEV  ; <- hazard
  global_load_b32 v2, v1, s[2:3]
  s_wait_loadcnt 0
  s_endpgm
