; target: gfx1200
  s_barrier_leave
  s_cselect_b32 s0, 1, 0  ; <- hazard
  s_endpgm
