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

define void @stepped(ptr %out, i64 %len) {
entry:
  %count = lshr i64 %len, 8
  br label %loop
loop:
  %left = phi i64 [%count, %entry], [%fewer, %loop]
  %index = phi i64 [3, %entry], [%next, %loop]
  store volatile i64 %index, ptr %out
  %next = add i64 %index, 256
  %fewer = add i64 %left, -1
  %is_last = icmp eq i64 %fewer, 0
  br i1 %is_last, label %done, label %loop
done:
  ret void
}

