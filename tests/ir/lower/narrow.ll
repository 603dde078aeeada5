; RUN: weftc --passes narrow-indices,instsimplify %s | FileCheck %s

; CHECK-LABEL: @next_float(
; CHECK-NEXT: [[LOW:%.*]] = trunc i64 %id to i32
; CHECK-NEXT: [[NEXT:%.*]] = add i32 [[LOW]], 1
; CHECK-NEXT: [[WIDE:%.*]] = sext i32 [[NEXT]] to i64
; CHECK-NEXT: mul nsw i64 [[WIDE]], 4
define i64 @next_float(i64 %id) {
  %high = shl i64 %id, 32
  %next = add i64 %high, 4294967296
  %bytes = ashr i64 %next, 30
  ret i64 %bytes
}

; CHECK-LABEL: @low_half_matters(
; CHECK: ashr i64 %next, 30
define i64 @low_half_matters(i64 %id) {
  %high = shl i64 %id, 32
  %next = add i64 %high, 2147483648
  %bytes = ashr i64 %next, 30
  ret i64 %bytes
}

; CHECK-LABEL: @counter(
; CHECK: phi i32
; CHECK-NOT: phi i64
define i64 @counter(i64 %first, i64 %step) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %high = shl i64 %i, 32
  %index = ashr i64 %high, 32
  %next = add i64 %index, %step
  %goes_on = icmp slt i64 %next, 1000
  br i1 %goes_on, label %loop, label %end
end:
  ret i64 %index
}
