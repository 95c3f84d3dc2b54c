; target: gfx900
  ds_read_b32 v0, v1 gds
  ds_write_b32 v1, v2
  s_waitcnt lgkmcnt(0)
  s_setpc_b64 s[30:31]
