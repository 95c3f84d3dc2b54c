; target: gfx90a
  buffer_wbl2
  s_waitcnt vmcnt(0)
  global_atomic_add v1, v2, s[2:3]
  s_endpgm
