define i32 @f(ptr %p) {
  fence syncscope("singlethread") release
  %old = atomicrmw add ptr %p, i32 1 acq_rel
  fence seq_cst
  ret i32 %old
}

; ---- expected ----
; define i32 @f(ptr %p) {
;   %1 = call { i32, i1 } @unisycl.atomic.add.i32.6(ptr %p, i32 1, i32 0)
;   %2 = extractvalue { i32, i1 } %1, 0
;   fence seq_cst
;   ret i32 %2
; }
; define { i32, i1 } @unisycl.atomic.add.i32.6(ptr %p, i32 %a, i32 %b) #0 {
;   %is_on_stack = call i1 @llvm.nvvm.isspacep.local(ptr %p)
;   fence syncscope("device") acq_rel
;   br i1 %is_on_stack, label %stack, label %shared
; stack:                                            ; preds = %0
;   %old.stack = load i32, ptr %p, align 4
;   %new = add i32 %old.stack, %a
;   store i32 %new, ptr %p, align 4
;   br label %done
; shared:                                           ; preds = %0
;   %old.shared = atomicrmw add ptr %p, i32 %a syncscope("device") monotonic, align 4
;   br label %done
; done:                                             ; preds = %shared, %stack
;   %old = phi i32 [ %old.stack, %stack ], [ %old.shared, %shared ]
;   fence syncscope("device") acq_rel
;   %success = icmp eq i32 %old, %a
;   %first = insertvalue { i32, i1 } poison, i32 %old, 0
;   %both = insertvalue { i32, i1 } %first, i1 %success, 1
;   ret { i32, i1 } %both
; }
; declare i1 @llvm.nvvm.isspacep.local(ptr captures(none)) #1
; attributes #0 = { alwaysinline }
; attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
