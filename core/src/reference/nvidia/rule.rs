//! The rules that NVIDIA code must keep.

macro_rules! rules {
    ($($rule:ident = $name:literal, $message:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule {
            $($rule,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }

            pub const fn message(self) -> &'static str {
                match self {
                    $(Self::$rule => $message,)*
                }
            }
        }
    };
}

rules! {
    Undecodable = "undecodable", "the word is no instruction of this chip";
    RegisterLimit = "register-limit", "a register is past the declared count or the chip's last";
    RegisterAlignment = "register-alignment", "a vector does not start at a multiple of its size";
    IllegalForm = "illegal-form", "the chip does not allow these modifiers on this instruction";
    InertAtomic = "inert-atomic", "the chip does not carry out this atomic on this type";
    DivergentSwizzle = "divergent-swizzle", "without `.NDV` a partly active quad can raise an error";
    ControlCode = "control-code", "the control code sets a barrier or flag that this instruction cannot have";
    ShortStall = "short-stall", "a control-flow instruction needs a longer stall";
    DualIssue = "dual-issue", "this instruction and the next cannot issue together";
    ReadTooSoon = "read-too-soon", "a result is read before the stalls cover its latency";
    ReadBeforeWait = "read-before-wait", "a result is read with no wait for it";
    WriteBeforeWait = "write-before-wait", "a result is overwritten with no wait for it";
    SourceOverwritten = "source-overwritten", "a source is overwritten with no wait for its reader";
    WaitTooSoon = "wait-too-soon", "a barrier is waited on before it shows that it was set";
    StaleReuse = "stale-reuse", "a register is overwritten while it is kept for reuse";
    BranchTarget = "branch-target", "the target is unaligned or outside the code";
    RunsOffEnd = "runs-off-end", "execution runs past the last instruction";
    StackMismatch = "stack-mismatch", "the control-flow stack has no matching entry to pop";
    StackGrowth = "stack-growth", "the push runs again before its entry is popped";
    TexturePhase = "texture-phase", "a fetch must be `.P`, or `.T` if an independent fetch comes next";
    FetchLimit = "fetch-limit", "more than 63 fetches may be pending";
    LocalLimit = "local-limit", "the access is past the declared local memory";
    UndeclaredShared = "undeclared-shared", "the kernel declares no shared memory";
    UndeclaredBarrier = "undeclared-barrier", "the kernel declares no barrier";
    HeaderMemory = "header-memory", "the header leaves loads and stores switched off";
    HeaderStores = "header-stores", "the header leaves global stores switched off";
    HeaderDoubles = "header-doubles", "the header leaves the double-precision unit switched off";
    HeaderKill = "header-kill", "the header does not declare that the shader discards";
    HeaderAttribute = "header-attribute", "the header does not declare this use of an attribute";
    HeaderResults = "header-results", "a result that the header claims is past the declared registers";
    EmulatorLacks = "emulator-lacks", "Ryujinx or yuzu lacks this instruction";
    EmulatorForm = "emulator-form", "Ryujinx or yuzu misreads this form, and reads another rightly";
    EmulatorHandle = "emulator-handle", "Ryujinx or yuzu traces the handle to the wrong word";
    EmulatorAddress = "emulator-address", "Ryujinx and yuzu cannot trace an address from an indexed table";
    EmulatorOffsets = "emulator-offsets", "Ryujinx or yuzu needs the offsets as a finished constant, moved with no guard";
    EmulatorInvocation = "emulator-invocation", "yuzu cannot store a control shader's vertex unless SR_INVOCATION_ID is read";
    EmulatorResult = "emulator-result", "an atomic's result ends here unread, and Ryujinx then loses its operands";
    EmulatorOutputs = "emulator-outputs", "yuzu reads an input in place of a control shader's output";
    EmulatorAtomic = "emulator-atomic", "Ryujinx or yuzu lacks this atomic";
    EmulatorSamples = "emulator-samples", "Ryujinx or yuzu ignores a pixel's samples and positions";
    EmulatorTexture = "emulator-texture", "Ryujinx or yuzu gives another result for this lookup or query";
    EmulatorBindless = "emulator-bindless", "Ryujinx or yuzu may not find a computed handle";
    EmulatorSpill = "emulator-spill", "yuzu cannot trace an address through local memory";
    EmulatorClock = "emulator-clock", "Ryujinx and yuzu read the clock as 0";
    TooComplex = "too-complex", "there are too many paths or pending operations to follow";
}

impl Rule {
    /// Whether no other code would do, so that breaking it is no fault of the compiler's.
    pub const fn is_note(self) -> bool {
        matches!(
            self,
            Self::EmulatorAtomic
                | Self::EmulatorOutputs
                | Self::EmulatorSamples
                | Self::EmulatorTexture
                | Self::EmulatorBindless
                | Self::EmulatorSpill
                | Self::EmulatorClock
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    pub rule: Rule,
    /// The address of the earlier instruction that is involved.
    pub cause: Option<u32>,
}

impl From<Rule> for Violation {
    fn from(rule: Rule) -> Self {
        Self { rule, cause: None }
    }
}
