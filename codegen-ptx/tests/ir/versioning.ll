declare void @fault(i64) noreturn

define i32 @column(ptr %data, i64 %len, i64 %first, i64 %stride, i64 %rows) {
entry:
  br label %header
header:
  %row = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%more, %latch]
  %skipped = mul i64 %stride, %row
  %index = add i64 %skipped, %first
  %is_inside = icmp ult i64 %index, %len
  br i1 %is_inside, label %latch, label %panic
latch:
  %at = getelementptr i32, ptr %data, i64 %index
  %value = load i32, ptr %at
  %more = add i32 %sum, %value
  %next = add nuw i64 %row, 1
  %is_last = icmp eq i64 %next, %rows
  br i1 %is_last, label %done, label %header
panic:
  call void @fault(i64 %index)
  unreachable
done:
  ret i32 %more
}

; ---- expected ----
; declare void @fault(i64) #0
; define i32 @column(ptr %data, i64 %len, i64 %first, i64 %stride, i64 %rows) {
; entry:
;   %0 = sub i64 %rows, 1
;   %1 = freeze i64 %0
;   %2 = freeze i64 %first
;   %3 = freeze i64 %len
;   %4 = freeze i64 %stride
;   %5 = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %4, i64 %1)
;   %6 = extractvalue { i64, i1 } %5, 0
;   %7 = extractvalue { i64, i1 } %5, 1
;   %8 = xor i1 %7, true
;   %9 = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %2, i64 %6)
;   %10 = extractvalue { i64, i1 } %9, 0
;   %11 = extractvalue { i64, i1 } %9, 1
;   %12 = xor i1 %11, true
;   %13 = icmp ult i64 %10, %3
;   %14 = and i1 %8, %12
;   %15 = and i1 %14, %13
;   br i1 %15, label %header, label %16, !prof !0
; header:                                           ; preds = %entry, %latch
;   %row = phi i64 [ 0, %entry ], [ %next, %latch ]
;   %sum = phi i32 [ 0, %entry ], [ %more, %latch ]
;   %skipped = mul i64 %stride, %row
;   %index = add i64 %skipped, %first
;   br i1 true, label %latch, label %panic
; latch:                                            ; preds = %header
;   %at = getelementptr i32, ptr %data, i64 %index
;   %value = load i32, ptr %at, align 4
;   %more = add i32 %sum, %value
;   %next = add nuw i64 %row, 1
;   %is_last = icmp eq i64 %next, %rows
;   br i1 %is_last, label %done, label %header
; panic:                                            ; preds = %16, %header
;   %index.lcssa = phi i64 [ %index, %header ], [ %20, %16 ]
;   call void @fault(i64 %index.lcssa)
;   unreachable
; done:                                             ; preds = %22, %latch
;   %more.lcssa = phi i32 [ %more, %latch ], [ %25, %22 ]
;   ret i32 %more.lcssa
; 16:                                               ; preds = %entry, %22
;   %17 = phi i64 [ 0, %entry ], [ %26, %22 ]
;   %18 = phi i32 [ 0, %entry ], [ %25, %22 ]
;   %19 = mul i64 %stride, %17
;   %20 = add i64 %19, %first
;   %21 = icmp ult i64 %20, %len
;   br i1 %21, label %22, label %panic
; 22:                                               ; preds = %16
;   %23 = getelementptr i32, ptr %data, i64 %20
;   %24 = load i32, ptr %23, align 4
;   %25 = add i32 %18, %24
;   %26 = add nuw i64 %17, 1
;   %27 = icmp eq i64 %26, %rows
;   br i1 %27, label %done, label %16, !llvm.loop !1
; }
; declare { i64, i1 } @llvm.umul.with.overflow.i64(i64, i64) #1
; declare { i64, i1 } @llvm.uadd.with.overflow.i64(i64, i64) #1
; attributes #0 = { noreturn }
; attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
; !0 = !{!"branch_weights", i32 2000, i32 1}
; !1 = distinct !{!1, !2}
; !2 = !{!"llvm.loop.unroll.disable"}
