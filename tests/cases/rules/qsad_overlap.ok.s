; target: gfx900
  v_qsad_pk_u16_u8 v[6:7], v[0:1], v2, v[4:5]
  s_endpgm
