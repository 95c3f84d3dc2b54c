; target: gfx900
  buffer_load_dword off, s[0:3], 0 lds
  v_mov_b32 v0, lds_direct  ; <- hazard
  s_endpgm
