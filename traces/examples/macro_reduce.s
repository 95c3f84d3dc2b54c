; The sum of each row of 16 lanes, written with a macro. Every step reads through DPP what the step
; before it has just written. Reading this file takes llvm-mc, and padding it takes `fix --expand`.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx906:xnack-"

.set v_offset, 0
.set v_sum, 1

.macro row_sum reg
.irp lanes, 1, 2, 4, 8
	v_add_f32 v[\reg], v[\reg], v[\reg] row_ror:\lanes
.endr
.endm

	.text
	.globl	reduce
	.p2align	8
	.type	reduce,@function
reduce:
	s_load_dwordx2 s[2:3], s[0:1], 0x0
	v_lshlrev_b32 v[v_offset], 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v[v_sum], v[v_offset], s[2:3]
	s_waitcnt vmcnt(0)
	row_sum v_sum
	global_store_dword v[v_offset], v[v_sum], s[2:3]
	s_endpgm
