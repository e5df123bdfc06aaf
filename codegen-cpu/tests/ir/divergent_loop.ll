define void @count_halvings(i64 %id, ptr %data) {
entry:
  %own = getelementptr i32, ptr %data, i64 %id
  %start = load i32, ptr %own
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %half, %loop ]
  %steps = phi i32 [ 0, %entry ], [ %next, %loop ]
  %half = lshr i32 %x, 1
  %next = add i32 %steps, 1
  %more = icmp ugt i32 %half, 2
  br i1 %more, label %loop, label %done
done:
  store i32 %next, ptr %own
  ret void
}
; ---- expected ----
; define void @count_halvings.vector(i64 %0, ptr %1, i8 %2) {
;   %4 = getelementptr [4 x i8], ptr %1, i64 %0
;   %5 = load <8 x i32>, ptr %4, align 4
;   %.fr = freeze <8 x i32> %5
;   br label %6
; 6:                                                ; preds = %6, %3
;   %.04 = phi <8 x i32> [ %.fr, %3 ], [ %7, %6 ]
;   %.03 = phi i32 [ 0, %3 ], [ %8, %6 ]
;   %.02 = phi <8 x i32> [ undef, %3 ], [ %20, %6 ]
;   %.0 = phi i8 [ -1, %3 ], [ %12, %6 ]
;   %7 = lshr <8 x i32> %.04, splat (i32 1)
;   %8 = add i32 %.03, 1
;   %9 = icmp ugt <8 x i32> %.04, splat (i32 5)
;   %10 = bitcast <8 x i1> %9 to i8
;   %11 = xor i8 %10, -1
;   %12 = and i8 %.0, %10
;   %13 = and i8 %.0, %11
;   %14 = insertelement <8 x i32> poison, i32 %8, i64 0
;   %15 = shufflevector <8 x i32> %14, <8 x i32> poison, <8 x i32> zeroinitializer
;   %16 = zext i8 %13 to i32
;   %17 = insertelement <8 x i32> poison, i32 %16, i64 0
;   %18 = shufflevector <8 x i32> %17, <8 x i32> poison, <8 x i32> zeroinitializer
;   %19 = and <8 x i32> %18, <i32 1, i32 2, i32 4, i32 8, i32 16, i32 32, i32 64, i32 128>
;   %.not = icmp eq <8 x i32> %19, zeroinitializer
;   %20 = select <8 x i1> %.not, <8 x i32> %.02, <8 x i32> %15
;   %.not6 = icmp eq i8 %12, 0
;   br i1 %.not6, label %21, label %6
; 21:                                               ; preds = %6
;   store <8 x i32> %20, ptr %4, align 4
;   ret void
; }
