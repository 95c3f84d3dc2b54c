; target: gfx950
  v_cvt_scalef32_pk32_f32_fp6 v[0:31], v[0:5], v40  ; <- hazard
  s_endpgm
