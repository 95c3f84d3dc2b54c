; A dot product that loads the next pair while it works on this one. The wait covers this pair, but
; the copies at the bottom of the loop read the next one, which may not have arrived.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack-"
	.text
	.globl	dot
	.p2align	8
	.type	dot,@function
dot:
	s_load_dwordx8 s[4:11], s[0:1], 0x0	; a, b, the result, the count
	v_lshlrev_b32 v1, 2, v0
	v_lshlrev_b32 v0, 2, v0
	v_mov_b32 v6, 0
	s_waitcnt lgkmcnt(0)
	global_load_dword v2, v1, s[4:5]
	global_load_dword v3, v1, s[6:7]
.Lloop:
	v_add_u32 v1, 0x100, v1
	global_load_dword v4, v1, s[4:5]
	global_load_dword v5, v1, s[6:7]
	s_waitcnt vmcnt(2)
	v_fmac_f32 v6, v2, v3
	s_sub_u32 s10, s10, 1
	s_cmp_lg_u32 s10, 0
	v_mov_b32 v2, v4
	v_mov_b32 v3, v5
	s_cbranch_scc1 .Lloop
	global_store_dword v0, v6, s[8:9]
	s_endpgm
