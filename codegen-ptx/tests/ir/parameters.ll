define ptr @choose(ptr dereferenceable(4) %a, ptr noundef %b, i1 %first) {
  %chosen = select i1 %first, ptr %a, ptr %b
  ret ptr %chosen
}

define void @kernel(i32 noundef %untouched) {
  ret void
}

; ---- expected ----
; define ptr @choose(ptr %a, ptr %b, i1 %first) {
;   %1 = freeze ptr %a
;   %2 = freeze ptr %b
;   %3 = freeze i1 %first
;   %chosen = select i1 %3, ptr %1, ptr %2
;   ret ptr %chosen
; }
; define void @kernel(i32 noundef %untouched) {
;   ret void
; }
