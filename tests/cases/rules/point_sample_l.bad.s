; target: gfx1150
  image_sample_l v0, v[4:6], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
  image_sample_l v0, v[7:9], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D  ; <- hazard
  s_endpgm
