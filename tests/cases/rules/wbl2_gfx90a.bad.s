; target: gfx90a
  buffer_wbl2
  global_atomic_add v1, v2, s[2:3]  ; <- hazard
  s_endpgm
