; target: gfx950
  v_cvt_scalef32_pk32_f32_fp6 v[0:31], v[32:37], v40
  s_endpgm
