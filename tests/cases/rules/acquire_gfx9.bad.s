; target: gfx90a
  global_load_dword v0, v1, s[0:1] glc
  buffer_wbinvl1_vol  ; <- hazard
  global_load_dword v2, v1, s[2:3]
  s_waitcnt vmcnt(0)
  s_endpgm
