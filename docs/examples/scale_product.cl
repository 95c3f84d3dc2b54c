// clang 22 leaves the MFMA 1 wait state of the 10 that are due. See ../compiler-finding.md.
kernel void scale_product(global float4* c, float a, float b, uint multiply) {
  float4 sum = c[__builtin_amdgcn_workitem_id_x()];
  if (multiply) {
    sum = __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, sum, 0, 0, 0);
  } else {
    sum = c[1];
  }
  c[0].x = sum.x * b;
}
