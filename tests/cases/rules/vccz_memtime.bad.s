; target: gfx700
  s_memtime s[0:1]
  v_cmp_eq_u32 vcc, v0, v1
  s_cbranch_vccz 0  ; <- hazard
  s_endpgm
