; target: gfx1100
  lds_param_load v0, attr0.x
  s_waitcnt expcnt(0)
  s_setpc_b64 s[30:31]
