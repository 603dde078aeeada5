; RUN: weftc %s --target avx2 --verify --assume all --effort quick --passes retarget-cpu,widen,mem2reg | FileCheck %s

define void @weft.kernel(ptr %arguments, ptr %launch, ptr %box, ptr %scratch, i32 %x, i32 %y, i32 %z, i32 %gx, i32 %gy, i32 %gz, i32 %slot, i32 %slots) {
  call void @weft.region(ptr %arguments, ptr %launch, ptr %box, ptr %scratch, i32 %x, i32 %y, i32 %z, i32 %gx, i32 %gy, i32 %gz, i32 %slot, i32 %slots)
  ret void
}

; The uniform branch stays a branch. The divergent one becomes a mask, and its phi a blend.
; CHECK-LABEL: define {{.*}} @weft.tiles(
; CHECK: [[VALUE:%.*]] = call <8 x float> @llvm.masked.load.v8f32
; CHECK: [[IS_FIRST:%.*]] = icmp eq i32 %7, 0
; CHECK: br i1 [[IS_FIRST]]
; CHECK: fcmp olt <8 x float>
; CHECK: fneg <8 x float>
; CHECK: select <8 x i1> %{{.*}}, <8 x float>
; CHECK: store <8 x float>
define internal void @weft.region(ptr %arguments, ptr %launch, ptr %box, ptr %scratch, i32 %x, i32 %y, i32 %z, i32 %gx, i32 %gy, i32 %gz, i32 %slot, i32 %slots) {
entry:
  %place = getelementptr inbounds float, ptr %arguments, i32 %x
  %value = load float, ptr %place
  %is_first = icmp eq i32 %gx, 0
  br i1 %is_first, label %test, label %end
test:
  %is_negative = fcmp olt float %value, 0.0
  br i1 %is_negative, label %negate, label %join
negate:
  %negated = fneg float %value
  br label %join
join:
  %size = phi float [ %value, %test ], [ %negated, %negate ]
  store float %size, ptr %place
  br label %end
end:
  ret void
}
