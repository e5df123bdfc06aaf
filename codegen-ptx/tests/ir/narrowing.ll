define i1 @kernel(ptr addrspace(1) %start, i32 %a, i32 %b, i64 %any) {
  %small = zext nneg i32 %a to i64
  %full = zext i32 %b to i64
  %product = mul i64 %small, %full
  %row = getelementptr float, ptr addrspace(1) %start, i64 %product
  %element = getelementptr float, ptr addrspace(1) %row, i64 %full
  store i64 %any, ptr addrspace(1) %element
  %fits = add i64 %small, 1
  %may_not_fit = add i64 %full, 1
  %narrow = icmp ult i64 %fits, %full
  %wide = icmp ult i64 %may_not_fit, %small
  %both = and i1 %narrow, %wide
  ret i1 %both
}

define void @stepped(ptr %out, i64 %len, i64 %first) {
entry:
  %count = lshr i64 %len, 8
  br label %loop
loop:
  %left = phi i64 [%count, %entry], [%fewer, %loop]
  %index = phi i64 [%first, %entry], [%next, %loop]
  store volatile i64 %index, ptr %out
  %next = add nuw i64 %index, 256
  %fewer = add i64 %left, -1
  %is_last = icmp eq i64 %fewer, 0
  br i1 %is_last, label %done, label %loop
done:
  ret void
}

define void @guarded(ptr %out, i64 %end) {
entry:
  %sum = add nuw i64 %end, 3
  %count = lshr i64 %sum, 2
  %is_empty = icmp eq i64 %end, 0
  br i1 %is_empty, label %done, label %loop
loop:
  %left = phi i64 [%count, %entry], [%fewer, %loop]
  %index = phi i64 [0, %entry], [%next, %loop]
  store volatile i64 %index, ptr %out
  %next = add nuw i64 %index, 4
  %fewer = add i64 %left, -1
  %is_last = icmp eq i64 %fewer, 0
  br i1 %is_last, label %done, label %loop
done:
  ret void
}

define void @count_may_be_zero(ptr %out, i64 %end) {
entry:
  %sum = add nuw i64 %end, 3
  %count = lshr i64 %sum, 2
  br label %loop
loop:
  %left = phi i64 [%count, %entry], [%fewer, %loop]
  %index = phi i64 [0, %entry], [%next, %loop]
  store volatile i64 %index, ptr %out
  %next = add nuw i64 %index, 4
  %fewer = add i64 %left, -1
  %is_last = icmp eq i64 %fewer, 0
  br i1 %is_last, label %done, label %loop
done:
  ret void
}

define void @walk(ptr %out) {
entry:
  br label %loop
loop:
  %offset = phi i64 [0, %entry], [%next, %loop]
  %low = trunc i64 %offset to i32
  store volatile i32 %low, ptr %out
  %next = add i64 %offset, 32
  %is_last = icmp eq i64 %next, 4096
  br i1 %is_last, label %done, label %loop
done:
  ret void
}

; ---- expected ----
; define i1 @kernel(ptr addrspace(1) %start, i32 %a, i32 %b, i64 %any) {
;   %small = zext nneg i32 %a to i64
;   %full = zext i32 %b to i64
;   %1 = call i64 asm "mul.wide.u32 $0, $1, $2;", "=l,r,n"(i32 %b, i32 4)
;   %2 = getelementptr [1 x i8], ptr addrspace(1) %start, i64 %1
;   %3 = call i64 asm "mul.wide.u32 $0, $1, $2;", "=l,r,r"(i32 %a, i32 %b)
;   %4 = mul i64 %3, 4
;   %5 = getelementptr [1 x i8], ptr addrspace(1) %2, i64 %4
;   %6 = getelementptr i8, ptr addrspace(1) %5, i64 0
;   store i64 %any, ptr addrspace(1) %6, align 4
;   %may_not_fit = add i64 %full, 1
;   %7 = add i32 %a, 1
;   %8 = icmp ult i32 %7, %b
;   %wide = icmp ult i64 %may_not_fit, %small
;   %both = and i1 %8, %wide
;   ret i1 %both
; }
; define void @stepped(ptr %out, i64 %len, i64 %first) {
; entry:
;   %count = lshr i64 %len, 8
;   %0 = sub i64 %count, 1
;   %1 = mul i64 %0, 256
;   %2 = freeze i64 %first
;   %3 = add i64 %2, %1
;   br label %loop
; loop:                                             ; preds = %loop, %entry
;   %index = phi i64 [ %2, %entry ], [ %4, %loop ]
;   store volatile i64 %index, ptr %out, align 4
;   %4 = add i64 %index, 256
;   %5 = icmp eq i64 %index, %3
;   br i1 %5, label %done, label %loop
; done:                                             ; preds = %loop
;   ret void
; }
; define void @guarded(ptr %out, i64 %end) {
; entry:
;   %is_empty = icmp eq i64 %end, 0
;   br i1 %is_empty, label %done, label %loop
; loop:                                             ; preds = %loop, %entry
;   %index = phi i64 [ 0, %entry ], [ %next, %loop ]
;   store volatile i64 %index, ptr %out, align 4
;   %next = add nuw i64 %index, 4
;   %0 = add i64 %index, 4
;   %1 = icmp uge i64 %0, %end
;   br i1 %1, label %done, label %loop
; done:                                             ; preds = %loop, %entry
;   ret void
; }
; define void @count_may_be_zero(ptr %out, i64 %end) {
; entry:
;   %sum = add nuw i64 %end, 3
;   %count = lshr i64 %sum, 2
;   %0 = sub i64 %count, 1
;   %1 = mul i64 %0, 4
;   %2 = add i64 0, %1
;   br label %loop
; loop:                                             ; preds = %loop, %entry
;   %index = phi i64 [ 0, %entry ], [ %3, %loop ]
;   store volatile i64 %index, ptr %out, align 4
;   %3 = add i64 %index, 4
;   %4 = icmp eq i64 %index, %2
;   br i1 %4, label %done, label %loop
; done:                                             ; preds = %loop
;   ret void
; }
; define void @walk(ptr %out) {
; entry:
;   br label %loop
; loop:                                             ; preds = %loop, %entry
;   %0 = phi i32 [ 0, %entry ], [ %1, %loop ]
;   store volatile i32 %0, ptr %out, align 4
;   %1 = add i32 %0, 32
;   %2 = icmp eq i32 %1, 4096
;   br i1 %2, label %done, label %loop
; done:                                             ; preds = %loop
;   ret void
; }
