; ModuleID = '<stdin>'
source_filename = "-"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@__oclc_ABI_version = weak_odr hidden local_unnamed_addr addrspace(4) constant i32 500

; Function Attrs: convergent norecurse nounwind
define protected amdgpu_kernel void @linked(ptr addrspace(1) noundef align 4 %0) #0 !dbg !11 !kernel_arg_addr_space !15 !kernel_arg_access_qual !16 !kernel_arg_type !17 !kernel_arg_base_type !17 !kernel_arg_type_qual !18 !kernel_arg_name !19 {
  %2 = alloca ptr addrspace(1), align 8, addrspace(5)
  store ptr addrspace(1) %0, ptr addrspace(5) %2, align 8, !tbaa !20
  %3 = call i64 @_Z13get_global_idj(i32 noundef 0) #3, !dbg !24
  %4 = trunc i64 %3 to i32, !dbg !24
  %5 = call i32 @cube(i32 noundef %4) #4, !dbg !25
  %6 = load ptr addrspace(1), ptr addrspace(5) %2, align 8, !dbg !26, !tbaa !20
  %7 = call i64 @_Z13get_global_idj(i32 noundef 0) #3, !dbg !27
  %8 = getelementptr inbounds i32, ptr addrspace(1) %6, i64 %7, !dbg !26
  store i32 %5, ptr addrspace(1) %8, align 4, !dbg !28, !tbaa !29
  ret void, !dbg !31
}

; Function Attrs: convergent nounwind willreturn memory(none)
declare !dbg !32 hidden i64 @_Z13get_global_idj(i32 noundef) #1

; Function Attrs: convergent norecurse nounwind
define hidden i32 @cube(i32 noundef %0) #2 !dbg !33 {
  %2 = alloca i32, align 4, addrspace(5)
  store i32 %0, ptr addrspace(5) %2, align 4, !tbaa !29
  %3 = load i32, ptr addrspace(5) %2, align 4, !dbg !34, !tbaa !29
  %4 = load i32, ptr addrspace(5) %2, align 4, !dbg !35, !tbaa !29
  %5 = mul nsw i32 %3, %4, !dbg !36
  %6 = load i32, ptr addrspace(5) %2, align 4, !dbg !37, !tbaa !29
  %7 = mul nsw i32 %5, %6, !dbg !38
  ret i32 %7, !dbg !39
}

attributes #0 = { convergent norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx801" "target-features"="+16-bit-insts,+ci-insts,+dpp,+gfx8-insts,+s-memrealtime,+s-memtime-inst,+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #1 = { convergent nounwind willreturn memory(none) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx801" "target-features"="+16-bit-insts,+ci-insts,+dpp,+gfx8-insts,+s-memrealtime,+s-memtime-inst,+wavefrontsize64" }
attributes #2 = { convergent norecurse nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx801" "target-features"="+16-bit-insts,+ci-insts,+dpp,+gfx8-insts,+s-memrealtime,+s-memtime-inst,+wavefrontsize64" }
attributes #3 = { convergent nounwind willreturn memory(none) }
attributes #4 = { convergent nounwind }

!llvm.dbg.cu = !{!0, !2}
!llvm.module.flags = !{!4, !5, !6, !7, !8}
!opencl.ocl.version = !{!9, !9}
!llvm.ident = !{!10, !10}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "Debian clang version 19.1.7 (3~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "-", directory: ".", checksumkind: CSK_MD5, checksum: "6dbddcb8be25b4d1f24a6df8395716d4")
!2 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !3, producer: "Debian clang version 19.1.7 (3~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "-", directory: ".", checksumkind: CSK_MD5, checksum: "56175ec18b4285dd63b246062d3d1021")
!4 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!5 = !{i32 7, !"Dwarf Version", i32 5}
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = !{i32 1, !"wchar_size", i32 4}
!8 = !{i32 8, !"PIC Level", i32 2}
!9 = !{i32 1, i32 2}
!10 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!11 = distinct !DISubprogram(name: "linked", scope: !12, file: !12, line: 2, type: !13, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!12 = !DIFile(filename: "<source>", directory: ".")
!13 = !DISubroutineType(types: !14)
!14 = !{}
!15 = !{i32 1}
!16 = !{!"none"}
!17 = !{!"int*"}
!18 = !{!""}
!19 = !{!"out"}
!20 = !{!21, !21, i64 0}
!21 = !{!"any pointer", !22, i64 0}
!22 = !{!"omnipotent char", !23, i64 0}
!23 = !{!"Simple C/C++ TBAA"}
!24 = !DILocation(line: 2, column: 68, scope: !11)
!25 = !DILocation(line: 2, column: 63, scope: !11)
!26 = !DILocation(line: 2, column: 39, scope: !11)
!27 = !DILocation(line: 2, column: 43, scope: !11)
!28 = !DILocation(line: 2, column: 61, scope: !11)
!29 = !{!30, !30, i64 0}
!30 = !{!"int", !22, i64 0}
!31 = !DILocation(line: 2, column: 87, scope: !11)
!32 = !DISubprogram(name: "get_global_id", scope: !12, file: !12, line: 2, type: !13, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!33 = distinct !DISubprogram(name: "cube", scope: !12, file: !12, line: 1, type: !13, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2)
!34 = !DILocation(line: 1, column: 26, scope: !33)
!35 = !DILocation(line: 1, column: 30, scope: !33)
!36 = !DILocation(line: 1, column: 28, scope: !33)
!37 = !DILocation(line: 1, column: 34, scope: !33)
!38 = !DILocation(line: 1, column: 32, scope: !33)
!39 = !DILocation(line: 1, column: 19, scope: !33)
