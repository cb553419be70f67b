//! The forms of Fermi and the first Kepler chips, as envydis reads them.

mod arithmetic;
mod flow;
mod memory;
mod operands;
mod short;
mod video;

pub use short::FORMS as SHORT_FORMS;

use super::{Form, Sources};

/// The low bits give the class of operation. Class 2 has a long immediate.
const CLASS_MASK: u64 = 0xf;

/// Each row is a reader, the mask of a word's top 8 bits, their value, and the class.
macro_rules! forms {
    ($($read:path, $mask:literal, $bits:literal, $class:literal;)*) => {
        &[$(Form {
            bits: $bits << 56 | $class,
            mask: $mask << 56 | CLASS_MASK,
            sources: if $class == 2 { Sources::LongImmediateB } else { Sources::Registers },
            read: $read,
        },)*]
    };
}

pub const FORMS: &[Form] = forms! {
    arithmetic::fmnmx, 0xf8, 0x08, 0;
    arithmetic::fset, 0xf0, 0x10, 0;
    arithmetic::fsetp, 0xf0, 0x20, 0;
    arithmetic::ffma, 0xf8, 0x30, 0;
    arithmetic::fcmp, 0xf8, 0x38, 0;
    arithmetic::fswz, 0xf8, 0x48, 0;
    arithmetic::fadd, 0xf8, 0x50, 0;
    arithmetic::fmul, 0xf8, 0x58, 0;
    arithmetic::rro, 0xf8, 0x60, 0;
    memory::ipa, 0xf8, 0xc0, 0;
    arithmetic::mufu, 0xf8, 0xc8, 0;

    arithmetic::dmnmx, 0xf8, 0x08, 1;
    arithmetic::dset, 0xf8, 0x10, 1;
    arithmetic::dsetp, 0xf8, 0x18, 1;
    arithmetic::dfma, 0xf8, 0x20, 1;
    arithmetic::dadd, 0xf8, 0x48, 1;
    arithmetic::dmul, 0xf8, 0x50, 1;

    arithmetic::imad, 0xf8, 0x00, 2;
    arithmetic::iadd, 0xf8, 0x08, 2;
    arithmetic::imul, 0xf8, 0x10, 2;
    arithmetic::mov, 0xf8, 0x18, 2;
    arithmetic::ffma, 0xf8, 0x20, 2;
    arithmetic::fadd32i, 0xf8, 0x28, 2;
    arithmetic::fmul32i, 0xf8, 0x30, 2;
    arithmetic::lop, 0xf8, 0x38, 2;
    arithmetic::iscadd32i, 0xf8, 0x40, 2;

    arithmetic::imadsp, 0xf8, 0x00, 3;
    arithmetic::imnmx, 0xf8, 0x08, 3;
    arithmetic::iset, 0xf8, 0x10, 3;
    arithmetic::isetp, 0xf8, 0x18, 3;
    arithmetic::imad, 0xf8, 0x20, 3;
    arithmetic::bfi, 0xf8, 0x28, 3;
    arithmetic::icmp, 0xf8, 0x30, 3;
    arithmetic::isad, 0xf8, 0x38, 3;
    arithmetic::iscadd, 0xf8, 0x40, 3;
    arithmetic::iadd, 0xf8, 0x48, 3;
    arithmetic::imul, 0xf8, 0x50, 3;
    arithmetic::shr, 0xf8, 0x58, 3;
    arithmetic::shl, 0xf8, 0x60, 3;
    arithmetic::lop, 0xf8, 0x68, 3;
    arithmetic::bfe, 0xf8, 0x70, 3;
    arithmetic::flo, 0xf8, 0x78, 3;

    flow::cset, 0xfc, 0x00, 4;
    flow::csetp, 0xfc, 0x04, 4;
    flow::pset, 0xfc, 0x08, 4;
    flow::psetp, 0xfc, 0x0c, 4;
    arithmetic::f2f, 0xfc, 0x10, 4;
    arithmetic::f2i, 0xfc, 0x14, 4;
    arithmetic::i2f, 0xfc, 0x18, 4;
    arithmetic::i2i, 0xfc, 0x1c, 4;
    arithmetic::sel, 0xfc, 0x20, 4;
    arithmetic::prmt, 0xfc, 0x24, 4;
    arithmetic::mov, 0xfc, 0x28, 4;
    flow::s2r, 0xfc, 0x2c, 4;
    flow::nop, 0xfc, 0x40, 4;
    flow::vote, 0xfc, 0x48, 4;
    flow::bar, 0xfc, 0x50, 4;
    arithmetic::popc, 0xfc, 0x54, 4;
    memory::suclamp, 0xfc, 0x58, 4;
    memory::subfm, 0xfc, 0x5c, 4;
    memory::sueau, 0xfc, 0x60, 4;
    video::vector, 0xc0, 0x80, 4;
    video::scalar, 0xc0, 0xc0, 4;

    memory::atomic, 0x80, 0x00, 5;
    memory::generic, 0xe8, 0x80, 5;
    flow::shfl, 0xf8, 0x88, 5;
    memory::cctl, 0xf8, 0x98, 5;
    memory::kepler_lock, 0xe8, 0xa8, 5;
    memory::local_or_shared, 0xf4, 0xc0, 5;
    memory::fermi_lock, 0xf4, 0xc4, 5;
    memory::cctll, 0xfd, 0xd0, 5;
    memory::surface, 0xf4, 0xd4, 5;
    memory::membar, 0xfc, 0xe0, 5;
    memory::sulea, 0xfc, 0xf0, 5;

    memory::vild, 0xfc, 0x00, 6;
    memory::ald, 0xfe, 0x06, 6;
    memory::ast, 0xfe, 0x0a, 6;
    memory::al2p, 0xfc, 0x0c, 6;
    memory::pixld, 0xfc, 0x10, 6;
    memory::ldc, 0xfc, 0x14, 6;
    memory::out, 0xfc, 0x1c, 6;
    memory::texture, 0x80, 0x80, 6;

    flow::control, 0x00, 0x00, 7;
};
