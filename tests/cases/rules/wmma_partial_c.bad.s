; target: gfx1100
  v_wmma_f32_16x16x16_f16 v[0:7], v[16:23], v[24:31], v[4:11]  ; <- hazard
  s_endpgm
