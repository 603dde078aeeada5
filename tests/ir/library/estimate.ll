; RUN: weftc --target avx512 --passes lower-lanewise %s | FileCheck %s
; RUN: not weftc --target avx2 --passes lower-lanewise %s 2>&1 | FileCheck %s --check-prefix REFUSED
target triple = "x86_64-pc-linux-gnu"

declare <32 x float> @__weft_lanewise_estimate_rsqrt.v32(<32 x float>)

; CHECK-COUNT-2: call <16 x float> @llvm.x86.avx512.rsqrt14.ps.512({{.*}}, i16 -1)
; REFUSED: __weft_lanewise_estimate_rsqrt.v32 is not defined
define <32 x float> @estimate(<32 x float> %x) {
  %y = call <32 x float> @__weft_lanewise_estimate_rsqrt.v32(<32 x float> %x)
  ret <32 x float> %y
}
