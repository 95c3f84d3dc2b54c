; target: gfx1030
  global_load_dword v0, v1, s[0:1] glc dlc
  buffer_gl1_inv  ; <- hazard
  buffer_gl0_inv
  global_load_dword v2, v1, s[2:3]
  s_waitcnt vmcnt(0)
  s_endpgm
