define void @f() !dbg !3 {
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "main.rs", directory: "")
!3 = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1, templateParams: !{!4})
!4 = !DITemplateTypeParameter(name: "T", type: !5)
!5 = !DICompositeType(tag: DW_TAG_structure_type, name: "Outer", size: 64, elements: !{!6})
!6 = !DIDerivedType(tag: DW_TAG_member, name: "inner", baseType: !7, size: 64)
!7 = !DICompositeType(tag: DW_TAG_structure_type, name: "Hidden", flags: DIFlagFwdDecl)
