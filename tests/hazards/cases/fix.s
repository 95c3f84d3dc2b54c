; Each case is the text that `fix` must give. Its input lacks the `added` lines, and has the `was`
; lines in their earlier form.

; case gfx900: an adjacent nop is widened
v_readfirstlane_b32 s4, v0
s_nop 4 ; was s_nop 1
buffer_load_dword v1, off, s[0:3], s4

; case gfx950: a full nop gets a neighbour
v_mfma_f32_32x32x1_2b_f32 a[0:31], v0, v1, a[0:31]
s_nop 15 ; was s_nop 12
s_nop 1 ; added
v_accvgpr_read_b32 v2, a0

; case gfx600: nops are short on old chips
s_mov_b32 s7, 0
s_nop 3 ; was s_nop 8
s_buffer_load_dword s0, s[4:7], 0

; case gfx942: one nop serves all later readers
v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]
s_nop 6 ; added
v_mov_b32 v8, v0
v_mov_b32 v9, v1

; case gfx900: only the path that falls through is padded
s_cbranch_scc1 join
v_readfirstlane_b32 s4, v0
s_nop 4 ; added
join:
buffer_load_dword v1, off, s[0:3], s4
s_endpgm

; case gfx900: only the arm that branches is padded
s_cbranch_scc1 other
v_readfirstlane_b32 s4, v0
s_nop 3 ; added
s_branch join
other:
s_mov_b32 s4, 0
join:
buffer_load_dword v1, off, s[0:3], s4
s_endpgm

; case gfx900: padding for the way into a loop stays outside it
v_readfirstlane_b32 s4, v0
s_nop 4 ; added
loop:
buffer_store_dword v1, off, s[0:3], s4
s_cbranch_scc1 loop
s_endpgm

; case gfx900: a hazard over the back edge
loop:
s_nop 3 ; added
buffer_store_dword v1, off, s[0:3], s4
v_readfirstlane_b32 s4, v0
s_cbranch_scc1 loop
s_endpgm

; case gfx900: a nop for a distance also breaks the clause
v_readfirstlane_b32 s4, v9
buffer_load_dword v0, v5, s[0:3], 0 offen
s_nop 3 ; added
buffer_load_dword v1, off, s[0:3], s4
buffer_load_dword v5, off, s[0:3], 0

; case gfx900:xnack-: without replay there are no clauses
s_load_dword s4, s[0:1], 0
s_load_dword s0, s[2:3], 0

; case gfx900:xnack-: the loosest safe count
global_load_dword v0, v[8:9], off
global_store_dword v[8:9], v4, off offset:4
v_mov_b32 v4, 0
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(2) ; added
v_mov_b32 v2, v0
s_waitcnt vmcnt(0) ; added
v_mov_b32 v3, v1

; case gfx1030: stores have a counter of their own
global_load_dword v0, v[8:9], off
global_store_dword v[8:9], v4, off offset:4
s_waitcnt vmcnt(0) ; added
v_mov_b32 v2, v0

; case gfx900: an adjacent wait is tightened
global_load_dword v0, v[8:9], off
ds_read_b32 v1, v8
s_waitcnt vmcnt(0) lgkmcnt(0) ; was s_waitcnt vmcnt(1)
v_add_f32 v2, v0, v1

; case gfx1200: split counters are joined where they can be
global_load_b32 v0, v[8:9], off
ds_load_b32 v1, v8
s_wait_loadcnt_dscnt 0x0 ; was s_wait_dscnt 0
v_add_f32 v2, v0, v1

; case gfx900: a pipelined loop waits for the load of the trip before
global_load_dword v0, v[8:9], off
loop:
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(1) ; added
v_add_f32 v2, v0, v2
global_load_dword v0, v[8:9], off
s_waitcnt vmcnt(1) ; added
v_add_f32 v2, v1, v2
s_cbranch_scc1 loop
s_endpgm

; case gfx900: a scalar load in between does not count for LDS
ds_read_b32 v0, v8
s_load_dword s4, s[0:1], 0
ds_read_b32 v1, v8
s_waitcnt lgkmcnt(1) ; added
v_mov_b32 v2, v0

; case gfx803: a full counter proves the oldest operation done
buffer_load_dword v0, off, s[0:3], 0
buffer_load_dword v1, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
v_mov_b32 v3, v0
s_waitcnt vmcnt(14) ; added
v_mov_b32 v3, v1

; case gfx942: a subroutine returns each caller's loads to that caller only
s_call_b64 s[30:31], helper
v_mov_b32 v1, v0
global_load_dword v0, v[8:9], off
s_call_b64 s[30:31], helper
s_waitcnt vmcnt(0) ; added
v_mov_b32 v1, v0
s_endpgm
helper:
s_setpc_b64 s[30:31]

; case gfx950: the tile that is still loading is not the one that is read
s_mov_b32 m0, 4096
v_mov_b32 v3, 0
buffer_load_dword v2, s[8:11], 0 offen lds
ds_read_b32 v6, v3

; case gfx1100: dependency waits are merged
v_exp_f32 v0, v1
s_waitcnt_depctr depctr_va_vdst(0) depctr_sa_sdst(0) ; was s_waitcnt_depctr 0xfffe
v_add_f32 v2, v0, v0

; case gfx1100: a parameter load waits through its own field
v_add_f32 v1, v0, v0
v_mov_b32 v2, 0
lds_param_load v0, attr0.x wait_vdst:1 ; was lds_param_load v0, attr0.x wait_vdst:15

; case gfx1200: expert scheduling ends when it is switched off
s_setreg_imm32_b32 hwreg(26, 0, 2), 2
v_mov_b32 v0, 0
v_mov_b32 v2, 0
s_wait_alu depctr_va_vdst(1) ; added
ds_store_b32 v1, v0
s_setreg_imm32_b32 hwreg(26, 0, 2), 0
v_mov_b32 v0, 0
ds_store_b32 v1, v0

; case gfx1200: a count on vm_vsrc does not fit the flag of a load from LDS
s_setreg_imm32_b32 hwreg(26, 0, 2), 2
scratch_store_b32 off, v4, s2
scratch_store_b32 off, v1, s5
v_readfirstlane_b32 s6, v2
s_wait_alu depctr_vm_vsrc(1) ; added
ds_direct_load v4 wait_va_vdst:15 wait_vm_vsrc:1
