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
    InertAtomic = "inert-atomic", "the chip does not carry out this atomic on this type";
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
    TooComplex = "too-complex", "there are too many paths or pending operations to follow";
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
