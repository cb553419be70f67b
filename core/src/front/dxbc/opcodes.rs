//! The names of the numbers in tokens.

/// An enum whose variants are numbered from 0, in order.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident: $($variant:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            pub fn numbered(number: u32) -> Option<Self> {
                [$(Self::$variant),*].get(number as usize).copied()
            }
        }
    };
}

numbered! {
    Opcode:
    // 0
    Add And Break BreakIf Call CallIf Case Continue ContinueIf Cut
    Default DerivX DerivY Discard Div Dp2 Dp3 Dp4 Else Emit
    EmitThenCut EndIf EndLoop EndSwitch Eq Exp Frc FtoI FtoU Ge
    IAdd If IEq IGe ILt IMad IMax IMin IMul INe
    INeg IShl IShr ItoF Label Ld LdMs Log Loop Lt
    // 50
    Mad Min Max CustomData Mov MovIf Mul Ne Nop Not
    Or ResInfo Ret RetIf RoundNearest RoundDown RoundUp RoundZero Rsq Sample
    SampleC SampleCLz SampleL SampleD SampleB Sqrt Switch SinCos UDiv ULt
    UGe UMul UMad UMax UMin UShr UtoF Xor DclResource DclConstantBuffer
    DclSampler DclIndexRange DclOutputTopology DclInputPrimitive DclMaxOutputVertices
    DclInput DclInputSgv DclInputSiv DclInputPs DclInputPsSgv
    // 100
    DclInputPsSiv DclOutput DclOutputSgv DclOutputSiv DclTemps
    DclIndexableTemp DclGlobalFlags Reserved107 Lod Gather
    SamplePos SampleInfo Reserved112 HullDeclarations ControlPointPhase
    ForkPhase JoinPhase EmitStream CutStream EmitThenCutStream
    InterfaceCall BufInfo DerivXCoarse DerivXFine DerivYCoarse DerivYFine GatherC GatherPo GatherPoC Rcp
    F32toF16 F16toF32 UAddC USubB CountBits FirstBitHi FirstBitLo FirstBitSHi UBfe IBfe
    Bfi BfRev SwapIf DclStream DclFunctionBody
    DclFunctionTable DclInterface DclInputControlPoints DclOutputControlPoints DclDomain
    // 150
    DclPartitioning DclTessellatorOutput DclMaxTessFactor DclForkInstances DclJoinInstances
    DclThreadGroup DclUavTyped DclUavRaw DclUavStructured DclSharedRaw
    DclSharedStructured DclResourceRaw DclResourceStructured LdUavTyped StoreUavTyped
    LdRaw StoreRaw LdStructured StoreStructured AtomicAnd
    AtomicOr AtomicXor AtomicCmpStore AtomicIAdd AtomicIMax
    AtomicIMin AtomicUMax AtomicUMin Alloc Consume
    ImmAtomicIAdd ImmAtomicAnd ImmAtomicOr ImmAtomicXor ImmAtomicExch
    ImmAtomicCmpExch ImmAtomicIMax ImmAtomicIMin ImmAtomicUMax ImmAtomicUMin
    Sync DAdd DMax DMin DMul DEq DGe DLt DNe DMov
    // 200
    DMovIf DtoF FtoD EvalSnapped EvalSampleIndex EvalCentroid DclGsInstances Abort DebugBreak Reserved209
    DDiv DFma DRcp Msad DtoI DtoU ItoD UtoD
}

/// The opcodes after those, which ask about tiled resources or clamp a level for them.
pub const TILED_OPCODES: core::ops::RangeInclusive<u32> = 219..=234;

numbered! {
    /// The kind of an operand's register.
    File:
    // 0
    Temp Input Output IndexableTemp Immediate32 Immediate64 Sampler Resource ConstantBuffer ImmediateBuffer
    Label PrimitiveId Depth Null Rasterizer CoverageOut Stream FunctionBody FunctionTable Interface
    // 20
    FunctionInput FunctionOutput ControlPointId ForkInstance JoinInstance
    InputControlPoint OutputControlPoint PatchConstant DomainPoint This
    Uav Shared ThreadId GroupId IdInGroup CoverageIn FlatIdInGroup GsInstance DepthGreater DepthLess
    // 40
    CycleCounter StencilRef InnerCoverage
}

numbered! {
    /// What a row of a signature means to the fixed-function stages.
    Semantic:
    // 0
    User Position ClipDistance CullDistance Layer Viewport VertexId PrimitiveId InstanceId FrontFace
    // 10
    SampleIndex QuadEdge QuadInside TriangleEdge TriangleInside LineDetail LineDensity
}

impl Opcode {
    pub fn starts_phase(self) -> bool {
        matches!(self, Self::ControlPointPhase | Self::ForkPhase | Self::JoinPhase)
    }
}
