//! The numbers that the reader tells apart, as constants.
//!
//! A match on a word is smaller and faster than first finding it among all the variants of an enum, and its
//! patterns can be ranges.

macro_rules! numbers {
    ($($module:ident: $kind:ident { $($name:ident)* })*) => {$(
        #[allow(non_upper_case_globals, reason = "they go by SPIR-V's names")]
        pub mod $module {
            $(pub const $name: u32 = spirv::$kind::$name as u32;)*
        }
    )*};
}

numbers! {
    op: Op {
        AccessChain All Any ArrayLength AssumeTrueKHR AtomicAnd AtomicCompareExchange
        AtomicCompareExchangeWeak AtomicExchange AtomicFAddEXT AtomicFMaxEXT AtomicFMinEXT
        AtomicIDecrement AtomicIIncrement AtomicISub AtomicLoad AtomicOr AtomicSMax AtomicSMin
        AtomicStore AtomicUMax AtomicUMin AtomicXor BitCount Bitcast Branch BranchConditional
        Capability CompositeConstruct CompositeExtract CompositeInsert Constant ConstantComposite
        ConstantFalse ConstantNull ConstantTrue ControlBarrier ConvertFToU ConvertImageToUNV
        ConvertSampledImageToUNV ConvertSamplerToUNV ConvertUToImageNV ConvertUToSampledImageNV
        ConvertUToSamplerNV CopyLogical CopyMemory CopyObject DPdx DPdxCoarse DPdxFine DPdy
        DPdyCoarse DPdyFine Decorate DecorateId DecorateString DecorationGroup
        DemoteToHelperInvocation Dot EmitStreamVertex EmitVertex EndPrimitive EndStreamPrimitive
        EntryPoint ExecutionMode ExecutionModeId ExpectKHR ExtInst ExtInstImport
        ExtInstWithForwardRefsKHR Extension FConvert Function FunctionCall FunctionEnd
        FunctionParameter FwidthCoarse FwidthFine GroupDecorate GroupMemberDecorate
        GroupNonUniformAll GroupNonUniformAllEqual GroupNonUniformAny GroupNonUniformBallot
        GroupNonUniformBallotBitCount GroupNonUniformBallotBitExtract GroupNonUniformBallotFindLSB
        GroupNonUniformBallotFindMSB GroupNonUniformBroadcastFirst GroupNonUniformElect
        GroupNonUniformIAdd GroupNonUniformInverseBallot GroupNonUniformLogicalAnd
        GroupNonUniformLogicalXor GroupNonUniformQuadBroadcast GroupNonUniformQuadSwap
        GroupNonUniformRotateKHR GroupNonUniformShuffleDown GroupNonUniformShuffleUp
        GroupNonUniformShuffleXor IAddCarry ISubBorrow Image ImageDrefGather ImageFetch ImageGather
        ImageQueryLevels ImageQueryLod ImageQuerySamples ImageQuerySize ImageQuerySizeLod ImageRead
        ImageSampleDrefExplicitLod ImageSampleDrefImplicitLod ImageSampleImplicitLod
        ImageSampleProjDrefExplicitLod ImageSampleProjDrefImplicitLod ImageSampleProjImplicitLod
        ImageTexelPointer ImageWrite InBoundsAccessChain IsHelperInvocationEXT Kill Label Line Load
        LoopMerge MatrixTimesMatrix MatrixTimesVector MemberDecorate MemberDecorateString MemberName
        MemoryBarrier MemoryModel ModuleProcessed Name NoLine Nop OuterProduct Phi PtrAccessChain
        PtrDiff PtrEqual ReadClockKHR Return ReturnValue SDot SDotAccSat SMulExtended SUDotAccSat
        SampledImage SamplerImageAddressingModeNV Select SelectionMerge Source SourceContinued
        SourceExtension SpecConstant SpecConstantComposite SpecConstantFalse SpecConstantOp
        SpecConstantTrue Store String SubgroupAllEqualKHR SubgroupAllKHR SubgroupAnyKHR
        SubgroupBallotKHR SubgroupFirstInvocationKHR SubgroupReadInvocationKHR Switch
        TerminateInvocation Transpose TypeArray TypeBool TypeFloat TypeFunction TypeImage TypeInt
        TypeMatrix TypeOpaque TypePointer TypeSampledImage TypeSampler TypeStruct TypeVector
        TypeVoid UDot UDotAccSat Undef Unreachable Variable VectorExtractDynamic VectorInsertDynamic
        VectorShuffle VectorTimesMatrix
    }
    glsl: GlslStd450Op {
        Cross Determinant Distance FaceForward Frexp FrexpStruct InterpolateAtCentroid
        InterpolateAtOffset Length MatrixInverse Modf ModfStruct Normalize PackDouble2x32
        PackSnorm2x16 PackSnorm4x8 PackUnorm2x16 PackUnorm4x8 Reflect Refract UnpackDouble2x32
        UnpackSnorm2x16 UnpackSnorm4x8 UnpackUnorm2x16 UnpackUnorm4x8
    }
    capability: Capability {
        BindlessTextureNV ClipDistance CullDistance ShaderNonUniform VariablePointers
        VariablePointersStorageBuffer
    }
    class: StorageClass {
        AtomicCounter Input Output Private PushConstant StorageBuffer Uniform UniformConstant
        Workgroup
    }
    decoration: Decoration {
        ArrayStride Binding BindlessImageNV BindlessSamplerNV Block BufferBlock BuiltIn Centroid
        Coherent Component DescriptorSet FPRoundingMode Flat Index Invariant Location MatrixStride
        NoContraction NoPerspective NonWritable Offset Patch RelaxedPrecision Restrict RowMajor
        Sample SpecId Stream Volatile XfbBuffer XfbStride
    }
    dim: Dim {
        Dim1D Dim2D Dim3D DimBuffer DimCube DimRect DimSubpassData
    }
    group: GroupOperation {
        ClusteredReduce ExclusiveScan InclusiveScan Reduce
    }
    mode: ExecutionMode {
        DenormFlushToZero DenormPreserve DepthGreater DepthLess DepthUnchanged EarlyFragmentTests
        InputLines InputLinesAdjacency InputPoints InputTrianglesAdjacency Invocations Isolines
        LocalSize LocalSizeId OriginLowerLeft OutputLineStrip OutputPoints OutputTriangleStrip
        OutputVertices PixelCenterInteger PointMode PostDepthCoverage Quads RoundingModeRTZ
        SignedZeroInfNanPreserve SpacingEqual SpacingFractionalEven SpacingFractionalOdd Triangles
        VertexOrderCcw VertexOrderCw Xfb
    }
    model: ExecutionModel {
        Fragment GLCompute Geometry TessellationControl TessellationEvaluation Vertex
    }
}
