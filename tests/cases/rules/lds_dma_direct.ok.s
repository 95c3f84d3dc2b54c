; target: gfx900
  buffer_load_dword off, s[0:3], 0 lds
  s_waitcnt vmcnt(0)
  v_mov_b32 v0, lds_direct
  s_endpgm
