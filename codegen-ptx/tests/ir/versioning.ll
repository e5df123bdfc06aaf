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

