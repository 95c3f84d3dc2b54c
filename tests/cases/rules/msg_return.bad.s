; target: gfx1100
  s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)
  s_setpc_b64 s[30:31]  ; <- hazard
