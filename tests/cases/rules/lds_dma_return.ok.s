; target: gfx942
  global_load_lds_dword v[0:1], off
  s_waitcnt vmcnt(0)
  s_setpc_b64 s[30:31]
