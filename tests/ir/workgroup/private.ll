; RUN: weftc %s --verify --assume all --passes retarget-cpu,lay-out-private | FileCheck %s

; An array whose accesses are in sight is interleaved by slot. One that escapes stays in one piece.
; CHECK-NOT: alloca
; CHECK-DAG: mul i64 %{{.*}}, 400
; CHECK-DAG: mul i32 %{{.*}}, %slots
; CHECK: store i32 %x
; CHECK: call void @escape
define void @weft.kernel(ptr %arguments, ptr %launch, ptr %box, ptr %scratch, i32 %x, i32 %y, i32 %z, i32 %gx, i32 %gy, i32 %gz, i32 %slot, i32 %slots) {
  %seen = alloca [50 x i32], align 4
  %hidden = alloca [100 x i32], align 4
  %element = getelementptr i32, ptr %seen, i32 %y
  store i32 %x, ptr %element, align 4
  call void @escape(ptr %hidden)
  ret void
}

declare void @escape(ptr)
