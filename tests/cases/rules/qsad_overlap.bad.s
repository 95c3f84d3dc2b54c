; target: gfx900
  v_qsad_pk_u16_u8 v[0:1], v[0:1], v2, v[4:5]  ; <- hazard
  s_endpgm
