; RUN: weftc --target avx2 --passes lower-lanewise %s | FileCheck %s --check-prefixes CHECK,AVX2
; RUN: weftc --target sse4 --passes lower-lanewise %s | FileCheck %s --check-prefixes CHECK,SSE4
; RUN: weftc --target avx512 --passes lower-lanewise %s | FileCheck %s --check-prefixes CHECK,AVX512
target triple = "x86_64-pc-linux-gnu"

declare float @__weft_lanewise_sin_f32(float)
declare <16 x float> @__weft_lanewise_sin_f32.v16(<16 x float>)
declare <4 x double> @__weft_lanewise_tan_f64.v4(<4 x double>)

; CHECK-LABEL: @scalar(
; AVX2: call <4 x float> @Sleef_finz_sinf4_u10avx2128(
; SSE4: call <4 x float> @Sleef_cinz_sinf4_u10sse2(
define float @scalar(float %x) {
  %y = call float @__weft_lanewise_sin_f32(float %x)
  ret float %y
}

; CHECK-LABEL: @wide(
; AVX2-COUNT-2: call <8 x float> @Sleef_finz_sinf8_u10avx2(
; SSE4-COUNT-4: call <4 x float> @Sleef_cinz_sinf4_u10sse2(
; AVX512: call <16 x float> @Sleef_finz_sinf16_u10avx512f(
; CHECK-NOT: call
define <16 x float> @wide(<16 x float> %x) {
  %y = call <16 x float> @__weft_lanewise_sin_f32.v16(<16 x float> %x)
  ret <16 x float> %y
}

; CHECK-LABEL: @narrow(
; AVX512: call <4 x double> @Sleef_finz_tand4_u10avx2(
; CHECK-NOT: __weft_lanewise
define <4 x double> @narrow(<4 x double> %x) {
  %y = call <4 x double> @__weft_lanewise_tan_f64.v4(<4 x double> %x)
  ret <4 x double> %y
}
