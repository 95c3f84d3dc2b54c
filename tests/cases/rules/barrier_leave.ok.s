; target: gfx1200
  s_barrier_leave
  s_wait_kmcnt 0
  s_cselect_b32 s0, 1, 0
  s_endpgm
