; One 16x16 tile of C = max(A * B, 0), laid out as a compiler prints a HIP kernel whose ReLU is
; inline assembly. A compiler pads the code that it writes, but does not look inside the asm block.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
	.text
	.globl	relu_tile
	.p2align	8
	.type	relu_tile,@function
relu_tile:
	s_load_dwordx4 s[4:7], s[0:1], 0x0
	s_load_dwordx2 s[2:3], s[0:1], 0x10
	v_lshlrev_b32_e32 v8, 3, v0
	v_lshlrev_b32_e32 v9, 4, v0
	s_waitcnt lgkmcnt(0)
	global_load_dwordx2 v[4:5], v8, s[4:5]
	global_load_dwordx2 v[6:7], v8, s[6:7]
	s_waitcnt vmcnt(0)
	v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0
	;;#ASMSTART
	v_max_f32 v0, 0, v0
	v_max_f32 v1, 0, v1
	v_max_f32 v2, 0, v2
	v_max_f32 v3, 0, v3
	;;#ASMEND
	global_store_dwordx4 v9, v[0:3], s[2:3]
	s_endpgm

	.section	.rodata,"a",@progbits
	.p2align	6
	.amdhsa_kernel relu_tile
		.amdhsa_kernarg_size 24
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 10
		.amdhsa_next_free_sgpr 8
		.amdhsa_accum_offset 12
	.end_amdhsa_kernel
