; RUN: weftc --passes lower-atomics %s | FileCheck %s

declare i32 @_Z10atomic_incPU3AS3Vj(ptr addrspace(3))
declare i32 @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1), i32)
declare i64 @_Z8atom_maxPU3AS1Vll(ptr addrspace(1), i64)
declare i32 @_Z14atomic_cmpxchgPU3AS1Viii(ptr addrspace(1), i32, i32)
declare void @_Z9mem_fencej(i32)

; CHECK-LABEL: @legacy(
; CHECK-NEXT: atomicrmw add ptr addrspace(3) %local, i32 1 syncscope("singlethread") monotonic
; CHECK-NEXT: atomicrmw umin ptr addrspace(1) %global, i32 5 monotonic
; CHECK-NEXT: atomicrmw max ptr addrspace(1) %global, i64 6 monotonic
; CHECK-NEXT: cmpxchg ptr addrspace(1) %global, i32 0, i32 1 acq_rel acquire
; CHECK-NEXT: extractvalue
; CHECK-NEXT: fence syncscope("singlethread") acq_rel
define void @legacy(ptr addrspace(1) %global, ptr addrspace(3) %local) {
  call i32 @_Z10atomic_incPU3AS3Vj(ptr addrspace(3) %local)
  call i32 @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1) %global, i32 5)
  call i64 @_Z8atom_maxPU3AS1Vll(ptr addrspace(1) %global, i64 6)
  call i32 @_Z14atomic_cmpxchgPU3AS1Viii(ptr addrspace(1) %global, i32 0, i32 1)
  call void @_Z9mem_fencej(i32 1)
  ret void
}

declare float @_Z16atomic_fetch_addPU3AS1VU7_Atomicff(ptr addrspace(1), float)
declare i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1), i32, i32)
declare void @_Z21atomic_store_explicitPU3AS1VU7_Atomicii12memory_order(ptr addrspace(1), i32, i32)
declare void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)

; CHECK-LABEL: @orders(
; CHECK-NEXT: atomicrmw fadd ptr addrspace(1) %p, float 1.000000e+00 seq_cst
; CHECK-NEXT: load atomic i32, ptr addrspace(1) %p syncscope("singlethread") acquire, align 4
; CHECK-NEXT: load atomic i32, ptr addrspace(1) %p seq_cst, align 4
; CHECK-NEXT: store atomic i32 7, ptr addrspace(1) %p release, align 4
; CHECK-NEXT: fence seq_cst
; CHECK-NEXT: ret
define void @orders(ptr addrspace(1) %p, i32 %unknown) {
  call float @_Z16atomic_fetch_addPU3AS1VU7_Atomicff(ptr addrspace(1) %p, float 1.0)
  call i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 2, i32 1)
  call i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 %unknown, i32 %unknown)
  call void @_Z21atomic_store_explicitPU3AS1VU7_Atomicii12memory_order(ptr addrspace(1) %p, i32 7, i32 3)
  call void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 0, i32 2)
  call void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 5, i32 2)
  ret void
}

; A fence in a scope that x86 does not know would be dropped.
; CHECK-LABEL: @scope_names(
; CHECK-NEXT: fence seq_cst
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
define void @scope_names() {
  fence syncscope("device") seq_cst
  fence syncscope("workgroup") seq_cst
  ret void
}

declare i1 @_Z30atomic_compare_exchange_strongPU3AS1VU7_AtomicfPff(ptr addrspace(1), ptr, float)

; CHECK-LABEL: @compare_exchange(
; CHECK-NEXT: [[EXPECTED:%.*]] = load i32, ptr %expected
; CHECK-NEXT: [[PAIR:%.*]] = cmpxchg ptr addrspace(1) %p, i32 [[EXPECTED]], i32 1065353216 seq_cst seq_cst
; CHECK-NEXT: [[SUCCESS:%.*]] = extractvalue { i32, i1 } [[PAIR]], 1
; CHECK-NEXT: [[OLD:%.*]] = extractvalue { i32, i1 } [[PAIR]], 0
; CHECK-NEXT: call void @store_unless.i32.p0(i1 [[SUCCESS]], i32 [[OLD]], ptr %expected)
; CHECK-NEXT: ret i1 [[SUCCESS]]
define i1 @compare_exchange(ptr addrspace(1) %p, ptr %expected) {
  %success = call i1 @_Z30atomic_compare_exchange_strongPU3AS1VU7_AtomicfPff(ptr addrspace(1) %p, ptr %expected, float 1.0)
  ret i1 %success
}

; A program's own overload is left alone.
; CHECK-LABEL: @own_overload(
; CHECK-NEXT: call void @_Z10atomic_addPU3AS1Vff(
define void @own_overload(ptr addrspace(1) %p) {
  call void @_Z10atomic_addPU3AS1Vff(ptr addrspace(1) %p, float 1.0)
  ret void
}

define void @_Z10atomic_addPU3AS1Vff(ptr addrspace(1) %p, float %value) {
  ret void
}
