//! Both simulators behind one interface, with all memory left to a host.

mod adapter;
mod engine;
mod host;
mod textures;
mod trap;
mod warp;

pub use self::host::{Descriptor, Emit, Host, PixelQuery, SamplePoint};
pub use self::textures::{Sample, Texel, TextureInfo};
pub use self::trap::{Trap, TrapKind};
pub use self::warp::{Barrier, Status, Warp};
