; target: gfx900
  ds_gws_barrier v2 gds
  s_waitcnt lgkmcnt(0)
  s_nop 0
  s_endpgm
