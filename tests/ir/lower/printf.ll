; RUN: weftc --passes lower-printf %s | FileCheck %s

declare i32 @printf(ptr addrspace(2), ...)

; The record is as long as the longer call needs: two words, a tag and an int, a tag and two floats.
; CHECK-LABEL: @two_calls(
; CHECK-NEXT: %record = alloca [7 x i64]
; CHECK: store i64 2,
; CHECK: ptrtoint ptr addrspace(2) %format to i64
; CHECK: call i32 @__weft_printf(ptr %record)
; CHECK: store i64 7,
; CHECK: store i64 66560,
; CHECK: sext i32 %n to i64
; CHECK: store i64 132097,
; CHECK-COUNT-2: fpext float {{.*}} to double
; CHECK: [[RESULT:%.*]] = call i32 @__weft_printf(ptr %record)
; CHECK-NEXT: ret i32 [[RESULT]]
; CHECK-NOT: @printf
define i32 @two_calls(ptr addrspace(2) %format, i32 %n, <2 x float> %pair) {
  call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format)
  %result = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format, i32 %n, <2 x float> %pair)
  ret i32 %result
}
