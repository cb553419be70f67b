//! What the compiler tells the hardware about timing.

super::data! {
    /// One instruction's share of a control word. Kepler has only `sched`, and Maxwell the rest.
    #[derive(Default)]
    pub struct Control {
        /// Cycles until the next instruction issues, to 15. 0 issues both together.
        pub stall: u8,
        /// Prefer another warp next. The hardware's bit is the opposite of this.
        pub yields: bool,
        /// The barrier, from 0 to 5, that is pending until the results are written.
        pub write_barrier: Option<u8>,
        /// The barrier that is pending until the sources are read.
        pub read_barrier: Option<u8>,
        /// A bit for each barrier to wait on before issue.
        pub wait: u8,
        /// A bit for each of the hardware's four operand slots whose register stays cached.
        pub reuse: u8,
        /// Kepler's byte, as the hardware takes it.
        pub sched: u8,
    }
}

impl Control {
    pub const BARRIERS: u8 = 6;
    #[cfg(feature = "any-nvidia")]
    pub const MAX_STALL: u8 = 15;

    /// The code of the NOPs that fill a program's last group.
    #[cfg(feature = "any-nvidia")]
    pub const PADDING: Self = Self { yields: true, ..Self::stall(0) };

    pub const fn stall(stall: u8) -> Self {
        Self {
            stall,
            yields: false,
            write_barrier: None,
            read_barrier: None,
            wait: 0,
            reuse: 0,
            sched: 0,
        }
    }
}
