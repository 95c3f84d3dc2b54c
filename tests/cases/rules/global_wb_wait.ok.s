; target: gfx1200
  global_wb scope:SCOPE_SYS
  s_wait_storecnt 0
  global_atomic_add_u32 v1, v2, s[2:3] scope:SCOPE_SYS
  s_endpgm
