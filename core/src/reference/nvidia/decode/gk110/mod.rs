//! The forms of the later Kepler chips, as envydis reads them.
//!
//! envydis lacks gathers, level queries, `PIXLD`, float results of comparisons and some texture and
//! conversion fields. Those follow from comparing Mesa's code for these chips with its sources.

mod arithmetic;
mod flow;
mod memory;
mod operands;

use super::{Form, Sources};
use Sources::{
    ConstantB as C, ConstantC as RC, ImmediateB as I, LongImmediateB as L, Registers as R,
};

/// An ordinary immediate keeps its sign here, inside the opcode.
const IMMEDIATE_SIGN: u32 = 59;
const CLASS_MASK: u64 = 0b11;

/// Each row is a reader, the class in a word's low bits, the mask of its top 12 bits, and each
/// form's value there. A form with an ordinary immediate is always of class 1.
macro_rules! forms {
    ($($read:path, $class:literal, $mask:literal: $($sources:ident $bits:literal),+;)*) => {
        &[$($(Form {
            bits: $bits << 52 | if matches!($sources, I) { 1 } else { $class },
            mask: ($mask << 52 | CLASS_MASK) & !((matches!($sources, I) as u64) << IMMEDIATE_SIGN),
            sources: $sources,
            read: $read,
        },)+)*]
    };
}

pub const FORMS: &[Form] = forms! {
    arithmetic::ffma, 2, 0xfc0: R 0xcc0, C 0x4c0, RC 0x8c0, I 0x940;
    arithmetic::fmul, 2, 0xffc: R 0xe34, C 0x634, I 0xc34;
    arithmetic::fadd, 2, 0xffc: R 0xe2c, C 0x62c, I 0xc2c;
    arithmetic::ffma32i, 0, 0xe00: L 0x600;
    arithmetic::fmul32i, 2, 0xf80: L 0x200;
    arithmetic::fadd32i, 0, 0xe00: L 0x400;
    arithmetic::fmnmx, 2, 0xffc: R 0xe30, C 0x630, I 0xc30;
    arithmetic::fset, 2, 0xf80: R 0xc00, C 0x400, I 0x800;
    arithmetic::fsetp, 2, 0xff8: R 0xdd8, C 0x5d8, I 0xb58;
    arithmetic::fcmp, 2, 0xff8: R 0xdd0, C 0x5d0, RC 0x9d0, I 0xb50;
    arithmetic::fswz, 2, 0xffc: R 0x7fc;
    arithmetic::mufu, 2, 0xffc: R 0x840;
    arithmetic::rro, 2, 0xffc: R 0xe48, C 0x648, I 0xc48;
    arithmetic::dadd, 2, 0xffc: R 0xe38, C 0x638, I 0xc38;
    arithmetic::dmul, 2, 0xffc: R 0xe40, C 0x640, I 0xc40;
    arithmetic::dfma, 2, 0xff8: R 0xdb8, C 0x5b8, RC 0x9b8, I 0xb38;
    arithmetic::dmnmx, 2, 0xffc: R 0xe28, C 0x628, I 0xc28;
    arithmetic::dset, 2, 0xfc0: R 0xc80, C 0x480, I 0x900;
    arithmetic::dsetp, 2, 0xff8: R 0xdc0, C 0x5c0, I 0xb40;
    arithmetic::f2f, 2, 0xffc: R 0xe54, C 0x654, I 0xc54;
    arithmetic::f2i, 2, 0xffc: R 0xe58, C 0x658, I 0xc58;
    arithmetic::i2f, 2, 0xffc: R 0xe5c, C 0x65c, I 0xc5c;
    arithmetic::i2i, 2, 0xffc: R 0xe60, C 0x660, I 0xc60;

    arithmetic::mov, 2, 0xffc: R 0xe4c, C 0x64c, I 0xc4c;
    arithmetic::mov32i, 2, 0xff8: L 0x740;
    arithmetic::sel, 2, 0xffc: R 0xe50, C 0x650, I 0xc50;
    arithmetic::prmt, 2, 0xffc: R 0xde0, C 0x5e0, RC 0x9e0, I 0xb60;
    arithmetic::iadd, 2, 0xffc: R 0xe08, C 0x608, I 0xc08;
    arithmetic::iadd32i, 1, 0xf40: L 0x400;
    arithmetic::iscadd, 2, 0xffc: R 0xe0c, C 0x60c, I 0xc0c;
    arithmetic::iscadd32i, 0, 0xe00: L 0xa00;
    arithmetic::imul, 2, 0xffc: R 0xe1c, C 0x61c, I 0xc1c;
    arithmetic::imul32i, 2, 0xf80: L 0x280;
    arithmetic::imad, 2, 0xfc0: R 0xd00, C 0x500, RC 0x900, I 0xa00;
    arithmetic::imadsp, 2, 0xfc0: R 0xd40, C 0x540, RC 0x940, I 0xa40;
    arithmetic::isad, 2, 0xffc: R 0xdf4, C 0x5f4, RC 0x9f4, I 0xb74;
    arithmetic::imnmx, 2, 0xffc: R 0xe10, C 0x610, I 0xc10;
    arithmetic::iset, 2, 0xff8: R 0xda8, C 0x5a8, I 0xb28;
    arithmetic::isetp, 2, 0xff8: R 0xdb0, C 0x5b0, I 0xb30;
    arithmetic::icmp, 2, 0xff8: R 0xda0, C 0x5a0, RC 0x9a0, I 0xb20;
    arithmetic::lop, 2, 0xffc: R 0xe20, C 0x620, I 0xc20;
    arithmetic::lop32i, 0, 0xe00: L 0x200;
    arithmetic::shl, 2, 0xffc: R 0xe24, C 0x624, I 0xc24;
    arithmetic::shr, 2, 0xffc: R 0xe14, C 0x614, I 0xc14;
    arithmetic::shf::<false>, 2, 0xffc: R 0xdfc, I 0xb7c;
    arithmetic::shf::<true>, 2, 0xffc: R 0xe7c, I 0xc7c;
    arithmetic::bfe, 2, 0xffc: R 0xe00, C 0x600, I 0xc00;
    arithmetic::bfi, 2, 0xffc: R 0xdf8, C 0x5f8, RC 0x9f8, I 0xb78;
    arithmetic::flo, 2, 0xffc: R 0xe18, C 0x618, I 0xc18;
    arithmetic::popc, 2, 0xffc: R 0xe04, C 0x604, I 0xc04;
    arithmetic::video_shift, 2, 0xf00: R 0xb00;

    memory::generic, 0, 0xc00: R 0xc00;
    memory::local_or_shared, 2, 0xff0: R 0x7a0;
    memory::ldslk, 2, 0xffc: R 0x774;
    memory::stsul, 2, 0xffc: R 0x784;
    memory::ldc, 2, 0xffc: R 0x7c8;
    memory::atom, 2, 0xf80: R 0x680;
    memory::atom_cas, 2, 0xffe: R 0x778;
    memory::cctl, 2, 0xff0: R 0x7b0;
    memory::membar, 2, 0xffc: R 0x7cc;
    memory::ald, 2, 0xffc: R 0x7ec;
    memory::ast, 2, 0xffc: R 0x7f0;
    memory::al2p, 2, 0xffc: R 0x7d0;
    memory::vild, 2, 0xffc: R 0x7f8;
    memory::ipa, 2, 0xff8: R 0x748;
    memory::pixld, 2, 0xffc: R 0x7f4;
    memory::out, 2, 0xffc: R 0xdf0, C 0x5f0, I 0xb70;
    memory::suclamp, 2, 0xfe0: R 0xd80, C 0x580, I 0xb00;
    memory::subfm, 2, 0xffc: R 0xde8, C 0x5e8, RC 0x9e8, I 0xb68;
    memory::sueau, 2, 0xffc: R 0xdec, C 0x5ec, RC 0x9ec, I 0xb6c;
    memory::suldga, 2, 0xffc: R 0x798;
    memory::suldga, 2, 0xf80: C 0x300;
    memory::sustga, 2, 0xffc: R 0x79c;
    memory::sustga, 2, 0xf80: C 0x380;

    // A texture's handle is a constant, or else in a register.
    memory::tex, 1, 0xf00: C 0x600;
    memory::tex, 2, 0xffc: R 0x7d8;
    memory::tld4, 1, 0xf00: C 0x700;
    memory::tld4, 2, 0xffc: R 0x7dc;
    memory::tld, 2, 0xfc0: C 0x700;
    memory::tld, 2, 0xffc: R 0x780;
    memory::txd, 2, 0xff8: C 0x760, R 0x7e0;
    memory::tmml, 2, 0xffc: C 0x768, R 0x7e8;
    memory::txq, 2, 0xffc: C 0x754, R 0x7d4;
    memory::texdepbar, 2, 0xffc: R 0x770;

    flow::pset, 2, 0xffc: R 0x844;
    flow::psetp, 2, 0xffc: R 0x848;
    flow::bar, 2, 0xffc: R 0x854;
    flow::nop, 2, 0xffc: R 0x858;
    flow::s2r, 2, 0xffc: R 0x864;
    flow::vote, 2, 0xffc: R 0x86c;
    flow::shfl, 2, 0xffc: R 0x788;
    flow::control, 0, 0xe00: R 0x000;
};
