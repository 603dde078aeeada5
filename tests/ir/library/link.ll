; RUN: weftc --target avx2 --passes link-builtins %s >%t/avx2.ll
; RUN: FileCheck %s <%t/avx2.ll
; RUN: FileCheck %s --check-prefix LINKED --implicit-check-not @_Z3minjj --implicit-check-not __weft_fused <%t/avx2.ll
; RUN: weftc --target sse4 --passes link-builtins %s | FileCheck %s --check-prefix SSE4
; RUN: weftc --target avx512 --passes link-builtins %s | FileCheck %s --check-prefix AVX512

declare spir_func float @_Z3sinf(float)
declare spir_func float @_Z5rsqrtf(float)
declare spir_func <2 x i32> @_Z3maxDv2_jj(<2 x i32>, i32)
declare spir_func <2 x float> @_Z7unknownDv2_f(<2 x float>)

; Only a call that allows it gets the approximation.
; CHECK-LABEL: @versions(
; CHECK-NEXT: call spir_func float @_Z3sinf(
; CHECK-NEXT: call fast spir_func float @_Z13__relaxed_sinf(
define float @versions(float %x) {
  %exact = call spir_func float @_Z3sinf(float %x)
  %fast = call fast spir_func float @_Z3sinf(float %exact)
  %root = call spir_func float @_Z5rsqrtf(float %fast)
  ret float %root
}

define <2 x i32> @vectors(<2 x i32> %x, <2 x float> %y) {
  call spir_func <2 x float> @_Z7unknownDv2_f(<2 x float> %y)
  %larger = call spir_func <2 x i32> @_Z3maxDv2_jj(<2 x i32> %x, i32 7)
  ret <2 x i32> %larger
}

; LINKED-DAG: define internal spir_func <2 x i32> @_Z3maxDv2_jj(
; LINKED-DAG: define internal {{.*}} @_Z3maxjj(
; LINKED-DAG: declare spir_func <2 x float> @_Z7unknownDv2_f(
; LINKED-DAG: declare {{.*}} @__weft_lanewise_sin_f32(
; SSE4: define internal {{.*}} @__weft_fused_f32(
; AVX512: declare {{.*}} @__weft_lanewise_estimate_rsqrt(
