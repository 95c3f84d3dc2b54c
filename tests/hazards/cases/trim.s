; Each case is the input of `fix --trim`, which must remove the `needless` lines, rewrite the
; `becomes` lines and keep all others.

; case gfx900: a nop shrinks to what is due
v_readfirstlane_b32 s4, v0
s_nop 7 ; becomes s_nop 3
s_mov_b32 s9, 0
buffer_store_dword v1, off, s[0:3], s4
s_nop 0 ; needless
s_endpgm

; case gfx900: of two nops that would each do, one stays
v_add_f32 v0, v1, v2
s_nop 1 ; needless
s_nop 1
v_mov_b32 v3, v0 row_shr:1
s_endpgm

; case gfx942: a wait that is also a wait state stays
s_mov_b32 m0, 0
s_waitcnt vmcnt(0)
global_load_lds_dword v[0:1], off
s_endpgm

; case gfx900: a nop that breaks a clause stays
s_load_dword s4, s[0:1], 0
s_nop 3 ; becomes s_nop 0
s_load_dword s0, s[2:3], 0
s_endpgm

; case gfx900: waits are loosened, and the second of two goes
global_load_dword v0, v[8:9], off
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0) ; becomes s_waitcnt vmcnt(1)
v_mov_b32 v2, v0
s_waitcnt vmcnt(1) ; needless
v_mov_b32 v3, v0
s_endpgm

; case gfx900: a load after the wait does not count for it
global_load_dword v0, v[8:9], off
s_waitcnt vmcnt(0)
global_load_dword v1, v[8:9], off
v_mov_b32 v2, v0
s_endpgm

; case gfx900: a wait for the next trip of a loop stays
loop:
v_add_f32 v2, v0, v2
ds_read_b32 v0, v8
s_waitcnt lgkmcnt(0)
s_cbranch_scc1 loop
s_endpgm

; case gfx90a: reads must be done before the barrier lets others overwrite them
ds_read_b32 v0, v8
ds_read_b32 v1, v9
s_waitcnt lgkmcnt(0)
v_mov_b32 v2, v0
s_barrier
s_endpgm

; case gfx90a: a wait between two stores may publish the first
global_store_dword v[0:1], v4, off
s_waitcnt vmcnt(0)
global_store_dword v[2:3], v5, off
s_waitcnt vmcnt(0) ; needless
s_endpgm

; case gfx90a: waits around an atomic stay
s_waitcnt vmcnt(0)
global_atomic_add v[0:1], v4, off
s_waitcnt vmcnt(0)
buffer_wbinvl1_vol
s_endpgm

; case gfx942: unseen code after a fragment may use anything
global_load_dword v8, v[4:5], off
v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]
s_waitcnt vmcnt(0)
s_nop 5

; case gfx900: padding that nothing reaches is alignment
s_endpgm
s_nop 0

; case gfx1200: a dependency wait keeps the fields that it needs
v_mov_b32 v0, s2
s_mov_b32 s2, 0
s_wait_alu 0 ; becomes s_wait_alu depctr_sa_sdst(0)
s_mov_b32 s4, s2
s_wait_alu 0xfffe ; needless
s_endpgm

; case gfx942: a read must be done before a load overwrites LDS
ds_read_b32 v1, v2
s_waitcnt lgkmcnt(0)
global_load_lds_dword v[4:5], off
s_endpgm
