define void @kernel(ptr addrspace(3) %local, ptr addrspace(1) %shared, ptr addrspace(1) noalias %own) {
  %vector = load <4 x i32>, ptr addrspace(3) %local
  %lane = extractelement <4 x i32> %vector, i32 1
  %a = freeze i32 %lane
  %racy = load i32, ptr addrspace(1) %shared
  %b = freeze i32 %racy
  %not_frozen = load i32, ptr addrspace(1) %shared
  %exclusive = load i32, ptr addrspace(1) %own
  %c = freeze i32 %exclusive
  ret void
}

; ---- expected ----
; define void @kernel(ptr addrspace(3) %local, ptr addrspace(1) %shared, ptr addrspace(1) noalias %own) {
;   %vector = load volatile <4 x i32>, ptr addrspace(3) %local, align 16
;   %lane = extractelement <4 x i32> %vector, i32 1
;   %a = freeze i32 %lane
;   %racy = load atomic i32, ptr addrspace(1) %shared syncscope("block") monotonic, align 4
;   %b = freeze i32 %racy
;   %not_frozen = load i32, ptr addrspace(1) %shared, align 4
;   %exclusive = load i32, ptr addrspace(1) %own, align 4
;   %c = freeze i32 %exclusive
;   ret void
; }
