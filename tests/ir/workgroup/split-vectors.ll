; RUN: weftc %s --verify --assume all --passes retarget-cpu,expand-copies | FileCheck %s --check-prefix COPIES
; RUN: weftc %s --verify --assume all --passes retarget-cpu,split-vectors | FileCheck %s --check-prefix SPLIT

; COPIES-NOT: call void @llvm.mem
; COPIES-COUNT-3: store i32
; COPIES: phi i64
; COPIES: store i32 0
; COPIES-NOT: call void @llvm.mem

; SPLIT-COUNT-2: load i16
; SPLIT: shl i32 %{{.*}}, 16
; SPLIT-NOT: <2 x i16>
define void @weft.kernel(ptr %arguments, ptr %launch, ptr %box, ptr %scratch, i32 %x, i32 %y, i32 %z, i32 %gx, i32 %gy, i32 %gz, i32 %slot, i32 %slots) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %scratch, ptr align 4 %arguments, i64 12, i1 false)
  call void @llvm.memset.p0.i64(ptr align 4 %scratch, i8 0, i64 4096, i1 false)
  %pair = load <2 x i16>, ptr %arguments
  %word = bitcast <2 x i16> %pair to i32
  store i32 %word, ptr %box
  ret void
}
