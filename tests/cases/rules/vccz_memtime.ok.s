; target: gfx700
  s_memtime s[0:1]
  v_cmp_eq_u32 vcc, v0, v1
  s_waitcnt lgkmcnt(0)
  s_mov_b64 vcc, vcc
  s_cbranch_vccz 0
  s_endpgm
