; target: gfx1100
  global_load_b32 v0, v1, s[0:1]
  image_sample off, v4, s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_1D
  s_waitcnt vmcnt(1)
  v_mov_b32 v2, v0  ; <- hazard
  s_endpgm
