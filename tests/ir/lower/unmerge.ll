; RUN: weftc --passes unmerge-branches %s | FileCheck %s

; CHECK: left:
; CHECK-NEXT: [[FIRST:%.*]] = load float, ptr %a
; CHECK-NEXT: store float [[FIRST]], ptr %b
; CHECK: right:
; CHECK-NEXT: [[SECOND:%.*]] = load float, ptr %b
; CHECK-NEXT: store float [[SECOND]], ptr %a
; CHECK: [[VALUE:%.*]] = phi float [ [[FIRST]], %left ], [ [[SECOND]], %right ]
; CHECK-NEXT: ret float [[VALUE]]
define float @copy(i1 %goes_left, ptr %a, ptr %b) {
  br i1 %goes_left, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %from = phi ptr [ %a, %left ], [ %b, %right ]
  %to = phi ptr [ %b, %left ], [ %a, %right ]
  %value = load float, ptr %from
  store float %value, ptr %to
  ret float %value
}
