; target: gfx1153
  image_sample v0, v[4:5], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
  image_sample v0, v[6:7], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
  s_endpgm
