; Each case is the input of `fix --trim`, which must remove the `needless` lines, rewrite the
; `becomes` lines, add the `added` lines and keep all others.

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

; case gfx942: the end of the wave waits for a store just as long
global_store_dword v[0:1], v2, off
s_waitcnt vmcnt(0)
s_endpgm

; case gfx1100: loads must be done before a store frees their buffer
global_load_b32 v0, v2, s[0:1]
global_load_b32 v1, v3, s[0:1]
s_waitcnt vmcnt(0)
global_store_b32 v4, v5, s[2:3]
global_store_b32 v2, v0, s[4:5]
s_waitcnt vmcnt(0)
global_store_b32 v3, v1, s[4:5]
s_endpgm

; case gfx1100: the store may lie on any path, at any distance
global_load_b32 v0, v2, s[0:1]
s_waitcnt vmcnt(0) lgkmcnt(0) ; becomes s_waitcnt vmcnt(0)
v_mov_b32 v5, 1
s_cbranch_scc1 release
s_endpgm
release:
global_store_b32 v4, v5, s[2:3]
s_endpgm

; case gfx900: a full wait between two loads may acquire
ds_read_b32 v0, v8
s_waitcnt lgkmcnt(0)
global_load_dword v1, v[2:3], off
s_endpgm

; case gfx900: a counted wait between plain loads is only for their registers
ds_read_b32 v0, v8
ds_read_b32 v1, v8
ds_read_b32 v2, v8
s_waitcnt lgkmcnt(1) ; becomes s_waitcnt lgkmcnt(2)
ds_read_b32 v3, v0
s_endpgm

; case gfx900: a counted wait before a store may release
global_load_dword v0, v[8:9], off
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(1)
ds_write_b32 v4, v5
s_endpgm

; case gfx900: the wait of a volatile load stays
global_load_dword v0, v[8:9], off glc
s_waitcnt vmcnt(0)
v_mov_b32 v1, 0
s_endpgm

; case gfx900: a wait may be what a clock measures
global_load_dword v0, v[8:9], off
s_waitcnt vmcnt(0)
v_mov_b32 v1, 0
s_memtime s[0:1]
s_endpgm

; case gfx1030: so may one before a read of the cycle counter
global_load_dword v0, v[8:9], off
s_waitcnt vmcnt(0)
s_getreg_b32 s0, hwreg(HW_REG_SHADER_CYCLES)
s_endpgm

; case gfx900: a wait before an export may be a fence
global_load_dword v0, v[8:9], off
s_waitcnt vmcnt(0)
exp mrt0 v1, v1, v1, v1
s_endpgm

; case gfx1030: within a workgroup, a wait for sources to be read releases
global_store_dword v[0:1], v2, off
s_waitcnt_depctr depctr_vm_vsrc(0)
s_barrier
s_endpgm

; case gfx900: of two fences in a row the second goes
global_store_dword v[0:1], v4, off
s_waitcnt vmcnt(0)
s_waitcnt vmcnt(0) ; needless
v_mov_b32 v5, 1
global_store_dword v[2:3], v5, off
s_endpgm

; case gfx900: a wait is loosened if a later one does the rest
global_load_dword v0, v[8:9], off
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(0) ; becomes s_waitcnt vmcnt(1)
v_mov_b32 v2, v0
s_waitcnt vmcnt(0)
v_mov_b32 v3, v1
global_store_dword v[8:9], v2, off
s_endpgm

; case gfx900: the later one stays if it takes over a fence
global_load_dword v0, v[8:9], off
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(0) ; becomes s_waitcnt vmcnt(1)
v_mov_b32 v2, v0
s_waitcnt vmcnt(0)
v_mov_b32 v3, 1
global_store_dword v[8:9], v3, off
s_endpgm

; case gfx900: one wait serves two uses that both lie below its double
global_load_dword v0, v[8:9], off
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(0)
s_waitcnt vmcnt(0) ; needless
v_mov_b32 v2, v0
v_mov_b32 v3, v1
s_endpgm

; case gfx900: the wait for a much later load moves down to its use
global_load_dword v0, v[8:9], off
s_branch next
next:
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(0) ; becomes s_waitcnt vmcnt(1)
v_mov_b32 v2, v0
s_waitcnt vmcnt(0) ; added
v_mov_b32 v3, v1
s_endpgm

; case gfx1200: the old joint wait waits for everything
s_load_b32 s4, s[0:1], 0
ds_load_b32 v11, v1
s_waitcnt lgkmcnt(0) ; becomes s_wait_dscnt 0x0
s_wait_kmcnt 0x0 ; added
v_mul_f32 v12, s4, v11
s_endpgm

; case gfx1200: a wait for idleness covers more than the counters
s_wait_idle
v_mov_b32 v0, 0
s_endpgm

; case gfx1030: exports of different kinds complete in any order
exp pos0 v0, v0, v0, v0 done
exp param0 v1, v1, v1, v1
s_waitcnt expcnt(0)
v_mov_b32 v0, 0
s_endpgm

; case gfx1200: so may the reads of global and buffer addresses
s_setreg_imm32_b32 hwreg(26, 0, 2), 2
global_load_b32 v0, v1, s[0:1]
buffer_load_b32 v2, v3, s[4:7], null offen
s_wait_alu depctr_vm_vsrc(0)
v_mov_b32 v1, 0
s_endpgm

; case gfx1200: a ray query writes more than its result
image_bvh8_intersect_ray v[0:9], [v[10:11], v[12:13], v[14:16], v[17:19], v20], s[0:3]
s_wait_bvhcnt 0
v_mov_b32 v30, v14
s_endpgm

; case gfx1010: a numeric branch does not shrink to the offset that the chip mishandles
s_cbranch_scc1 64
s_nop 0
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
v_add3_u32 v0, v1, v2, 0x1234
s_endpgm

; case gfx1030: a clause keeps its length
s_clause 2
global_load_dword v0, v[8:9], off
s_nop 0
global_load_dword v1, v[8:9], off
s_endpgm
