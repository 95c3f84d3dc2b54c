; target: gfx1100
  s_clause 31
  global_load_b32 v1, v0, s[0:1] offset:0
  global_load_b32 v2, v0, s[0:1] offset:4
  global_load_b32 v3, v0, s[0:1] offset:8
  global_load_b32 v4, v0, s[0:1] offset:12
  global_load_b32 v5, v0, s[0:1] offset:16
  global_load_b32 v6, v0, s[0:1] offset:20
  global_load_b32 v7, v0, s[0:1] offset:24
  global_load_b32 v8, v0, s[0:1] offset:28
  global_load_b32 v9, v0, s[0:1] offset:32
  global_load_b32 v10, v0, s[0:1] offset:36
  global_load_b32 v11, v0, s[0:1] offset:40
  global_load_b32 v12, v0, s[0:1] offset:44
  global_load_b32 v13, v0, s[0:1] offset:48
  global_load_b32 v14, v0, s[0:1] offset:52
  global_load_b32 v15, v0, s[0:1] offset:56
  global_load_b32 v16, v0, s[0:1] offset:60
  global_load_b32 v17, v0, s[0:1] offset:64
  global_load_b32 v18, v0, s[0:1] offset:68
  global_load_b32 v19, v0, s[0:1] offset:72
  global_load_b32 v20, v0, s[0:1] offset:76
  global_load_b32 v21, v0, s[0:1] offset:80
  global_load_b32 v22, v0, s[0:1] offset:84
  global_load_b32 v23, v0, s[0:1] offset:88
  global_load_b32 v24, v0, s[0:1] offset:92
  global_load_b32 v25, v0, s[0:1] offset:96
  global_load_b32 v26, v0, s[0:1] offset:100
  global_load_b32 v27, v0, s[0:1] offset:104
  global_load_b32 v28, v0, s[0:1] offset:108
  global_load_b32 v29, v0, s[0:1] offset:112
  global_load_b32 v30, v0, s[0:1] offset:116
  global_load_b32 v31, v0, s[0:1] offset:120
  global_load_b32 v32, v0, s[0:1] offset:124
  global_load_b32 v33, v0, s[0:1] offset:128
  global_load_b32 v34, v0, s[0:1] offset:132
  s_endpgm
