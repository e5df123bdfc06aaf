define i64 @f(ptr %out, i64 %n) {
start:
  br label %outer
outer:
  store i64 %n, ptr %out
  br label %idle
idle:
  %k = phi i64 [%n, %outer], [%half, %idle]
  %half = ashr i64 %k, 1
  %spins = icmp ne i64 %half, 0
  br i1 %spins, label %idle, label %latch
latch:
  %again = icmp eq i64 %n, 1
  br i1 %again, label %outer, label %useful
useful:
  %j = phi i64 [%n, %latch], [%next, %useful]
  %next = mul i64 %j, 3
  %more = icmp ne i64 %next, 1
  br i1 %more, label %useful, label %done
done:
  ret i64 %j
}

; ---- expected ----
; define i64 @f(ptr %out, i64 %n) {
; start:
;   br label %outer
; outer:                                            ; preds = %latch, %start
;   store i64 %n, ptr %out, align 4
;   br label %idle
; idle:                                             ; preds = %idle, %outer
;   %k = phi i64 [ %n, %outer ], [ %half, %idle ]
;   %half = ashr i64 %k, 1
;   %spins = icmp ne i64 %half, 0
;   call void asm sideeffect "pmevent 0;", ""()
;   br i1 %spins, label %idle, label %latch
; latch:                                            ; preds = %idle
;   %again = icmp eq i64 %n, 1
;   br i1 %again, label %outer, label %useful
; useful:                                           ; preds = %useful, %latch
;   %j = phi i64 [ %n, %latch ], [ %next, %useful ]
;   %next = mul i64 %j, 3
;   %more = icmp ne i64 %next, 1
;   br i1 %more, label %useful, label %done
; done:                                             ; preds = %useful
;   ret i64 %j
; }
