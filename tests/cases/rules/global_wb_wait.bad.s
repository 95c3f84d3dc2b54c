; target: gfx1200
  global_wb scope:SCOPE_SYS
  global_atomic_add_u32 v1, v2, s[2:3] scope:SCOPE_SYS  ; <- hazard
  s_endpgm
