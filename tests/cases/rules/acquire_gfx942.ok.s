; target: gfx942
  global_load_dword v0, v1, s[0:1] sc1
  s_waitcnt vmcnt(0)
  buffer_inv sc1
  global_load_dword v2, v1, s[2:3]
  s_waitcnt vmcnt(0)
  s_endpgm
