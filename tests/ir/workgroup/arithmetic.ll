; RUN: weftc %s --target avx2 --verify --passes retarget-cpu,guard-arithmetic | FileCheck %s --check-prefixes CHECK,FUSED
; RUN: weftc %s --target sse4 --verify --passes retarget-cpu,guard-arithmetic | FileCheck %s --check-prefixes CHECK,APART

; CHECK-LABEL: @signed(
; CHECK: [[SAFE:%.*]] = select i1 %{{.*}}, i32 1, i32
; CHECK: sdiv i32 %a, [[SAFE]]
; CHECK: sub i32 0, %a
define i32 @signed(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  ret i32 %q
}

; CHECK-LABEL: @unsigned(
; CHECK: [[SAFE:%.*]] = call i64 @llvm.umax.i64(i64 %{{.*}}, i64 1)
; CHECK: urem i64 %a, [[SAFE]]
; CHECK-NEXT: udiv i64 %r, 7
define i64 @unsigned(i64 %a, i64 %b) {
  %r = urem i64 %a, %b
  %q = udiv i64 %r, 7
  ret i64 %q
}

; CHECK-LABEL: @multiply_add(
; CHECK: load <4 x float>, ptr addrspace(1) %p, align 8
; FUSED: @llvm.fma.v4f32
; APART: fmul
; APART-NEXT: fadd
define <4 x float> @multiply_add(ptr addrspace(1) %p) {
  %v = load <4 x float>, ptr addrspace(1) %p, align 16
  %r = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %v, <4 x float> %v, <4 x float> %v)
  ret <4 x float> %r
}
