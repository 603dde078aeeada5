; RUN: weftc --passes lower-blocks %s | FileCheck %s

; CHECK: @literal = internal addrspace(1) constant { i32, i32, ptr addrspace(4) } { i32 16, i32 8, ptr addrspace(4) null }
; CHECK: @block.name = private addrspace(2) constant [24 x i8] c"__k_block_invoke_kernel\00"
@literal = internal addrspace(1) constant { i32, i32, ptr addrspace(4) } { i32 16, i32 8, ptr addrspace(4) addrspacecast (ptr @__k_block_invoke to ptr addrspace(4)) }

declare i32 @__get_kernel_work_group_size_impl(ptr addrspace(4), ptr addrspace(4))

; CHECK-LABEL: @k(
; CHECK-NEXT: call i32 @__get_kernel_work_group_size_impl(ptr addrspace(4) addrspacecast (ptr addrspace(2) @block.name to
define spir_kernel void @k() {
  call i32 @__get_kernel_work_group_size_impl(ptr addrspace(4) addrspacecast (ptr @__k_block_invoke_kernel to ptr addrspace(4)), ptr addrspace(4) addrspacecast (ptr addrspace(1) @literal to ptr addrspace(4)))
  ret void
}

define internal void @__k_block_invoke(ptr addrspace(4) %block) {
  ret void
}

; CHECK-LABEL: @__k_block_invoke_kernel(
; CHECK-NEXT: call void @__k_block_invoke(
define spir_kernel void @__k_block_invoke_kernel(ptr addrspace(4) %block) {
  call void @__k_block_invoke(ptr addrspace(4) %block)
  ret void
}
